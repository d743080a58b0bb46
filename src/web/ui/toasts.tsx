import type { ReactNode } from 'react';
import { IconButton } from './icon.js';
import { Store, useStore } from './store.js';

const MOST_TOASTS = 4;

interface Toast {
  text: string;
  action?: { label: string; run(): void };
}

const toasts = new Store<readonly Toast[]>([]);

const without = (text: string): Toast[] => toasts.value.filter((it) => it.text !== text);

/** Tells of something that went wrong. It stays until it is dismissed. */
export function toast(text: string, action?: Toast['action']): void {
  toasts.set([...without(text), { text, action }].slice(-MOST_TOASTS));
}

/** Does what a person asked for, and tells them if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast(error instanceof Error ? error.message : String(error));
  }
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts">
      {useStore(toasts).map(({ text, action }) => {
        const dismiss = (): void => toasts.set(without(text));
        return (
          <div key={text} className="toast" role="alert">
            <p>{text}</p>
            {action && (
              <button
                type="button"
                className="button"
                onClick={() => {
                  dismiss();
                  action.run();
                }}
              >
                {action.label}
              </button>
            )}
            <IconButton icon="close" label="Dismiss" onClick={dismiss} />
          </div>
        );
      })}
    </div>
  );
}
