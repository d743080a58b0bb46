import type { ReactNode } from 'react';
import { Dialog } from '../ui/dialog.js';
import { keysOf, SHORTCUTS, type Shortcut } from './shortcuts.js';

const KEYS = [
  ...Object.entries(SHORTCUTS).map(([name, { does }]) => [does, keysOf(name as Shortcut)]),
  ['Send', 'Enter'],
  ['New line', 'Shift+Enter'],
  ['Stop the turn', 'Esc'],
  ['In the list: move, open', '↑ ↓ Enter'],
  ['In the list: open in a new tab', 'Shift+Enter'],
  ['In the inspector’s timeline: step', '↑ ↓'],
];

export function Help({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      <dl className="shortcuts">
        {KEYS.map(([does, keys]) => (
          <div key={does}>
            <dt>{does}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
