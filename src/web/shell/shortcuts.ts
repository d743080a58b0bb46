import { useEffect, useEffectEvent } from 'react';
import { tinykeys } from 'tinykeys';

const isApple = /Mac|iPhone|iPad/.test(navigator.platform);

/** A Mac types letters with Option, and browsers elsewhere keep Ctrl+T and Ctrl+W to themselves. */
const FREE_MODIFIER = isApple ? 'Control' : 'Alt';

/** Keys are named by place, so that they work in any layout. */
export const SHORTCUTS = {
  filter: { does: 'Find a chat', binding: `${isApple ? 'Meta' : 'Control'}+KeyK` },
  newTab: { does: 'New chat', binding: `${FREE_MODIFIER}+KeyT` },
  closeTab: { does: 'Close the tab', binding: `${FREE_MODIFIER}+KeyW` },
  previousTab: { does: 'Previous tab', binding: `${FREE_MODIFIER}+BracketLeft` },
  nextTab: { does: 'Next tab', binding: `${FREE_MODIFIER}+BracketRight` },
  allow: { does: 'Allow the first request, once', binding: `${FREE_MODIFIER}+KeyY` },
  deny: { does: 'Deny the first request', binding: `${FREE_MODIFIER}+KeyX` },
  inspect: { does: 'This chat’s lifecycle, and back', binding: `${FREE_MODIFIER}+KeyI` },
  help: { does: 'These shortcuts', binding: `${FREE_MODIFIER}+Slash` },
} as const;

export type Shortcut = keyof typeof SHORTCUTS;

const KEY_NAMES: Record<string, string> = {
  Meta: '⌘',
  Control: 'Ctrl',
  BracketLeft: '[',
  BracketRight: ']',
  Slash: '/',
};

export function keysOf(shortcut: Shortcut): string {
  const keys = SHORTCUTS[shortcut].binding.split('+');
  return keys.map((key) => KEY_NAMES[key] ?? key.replace('Key', '')).join('+');
}

export function useShortcut(shortcut: Shortcut, run: () => void, enabled = true): void {
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    if (document.querySelector('dialog[open]')) return;
    event.preventDefault();
    // A key that is held down must not answer the next request too.
    if (!event.repeat) run();
  });
  useEffect(() => {
    if (!enabled) return;
    return tinykeys(window, { [SHORTCUTS[shortcut].binding]: (event) => pressed(event) });
  }, [shortcut, enabled]);
}
