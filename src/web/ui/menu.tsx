import { type KeyboardEvent, type ReactNode, useId } from 'react';
import { IconButton } from './icon.js';

export interface MenuItem {
  label: string;
  run(): void;
  danger?: boolean;
  checked?: boolean;
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const items = [...event.currentTarget.querySelectorAll('button')];
  items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)?.focus();
}

interface MenuProps {
  label: string;
  /** The corner of the window that its button is near. */
  corner: 'top-right' | 'bottom-left';
  items: (MenuItem | false)[];
}

export function Menu({ label, corner, items }: MenuProps): ReactNode {
  const id = useId();
  return (
    <>
      <IconButton icon="more" label={label} popoverTarget={id} aria-haspopup="menu" />
      <div
        id={id}
        className="menu"
        data-corner={corner}
        popover="auto"
        role="menu"
        onKeyDown={moveFocus}
        onToggle={({ newState, currentTarget }) => {
          if (newState === 'open') currentTarget.querySelector('button')?.focus();
        }}
      >
        {items
          .filter((item) => item !== false)
          .map(({ label, run, danger, checked }) => (
            <button
              key={label}
              type="button"
              role="menuitem"
              aria-current={checked}
              data-danger={danger}
              popoverTarget={id}
              popoverTargetAction="hide"
              onClick={run}
            >
              {label}
            </button>
          ))}
      </div>
    </>
  );
}
