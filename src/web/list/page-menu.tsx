import { memo, type ReactNode, useState } from 'react';
import { Help } from '../shell/help.js';
import { useSession } from '../shell/session.js';
import { useShortcut } from '../shell/shortcuts.js';
import { applyTheme, currentTheme, THEMES } from '../shell/theme.js';
import { FormDialog } from '../ui/dialog.js';
import { Icon } from '../ui/icon.js';
import { Menu } from '../ui/menu.js';

/** What concerns the page and no one chat. */
export const PageMenu = memo(function PageMenu(): ReactNode {
  const { workspace, signOut } = useSession();
  const [theme, setTheme] = useState(currentTheme);
  const [dialog, setDialog] = useState<'help' | 'signOut'>();
  const close = (): void => setDialog(undefined);
  useShortcut('help', () => setDialog('help'));

  return (
    <footer className="sidebar-foot">
      <button type="button" className="button quiet" onClick={() => workspace.inspect(null)}>
        <Icon name="chart" /> Inspector
      </button>
      <Menu
        label="Page menu"
        corner="bottom-left"
        items={[
          ...THEMES.map((name) => ({
            label: `Theme: ${name}`,
            checked: name === theme,
            run() {
              applyTheme(name);
              setTheme(name);
            },
          })),
          { label: 'Keyboard shortcuts', run: () => setDialog('help') },
          { label: 'Sign out…', run: () => setDialog('signOut') },
        ]}
      />
      {dialog === 'help' && <Help onClose={close} />}
      {dialog === 'signOut' && (
        <FormDialog title="Sign out" verb="Sign out" danger onSubmit={signOut} onClose={close}>
          <p>
            This browser forgets the token, its kept chats, your drafts and any prompt that has not
            been delivered. Agents keep running.
          </p>
        </FormDialog>
      )}
    </footer>
  );
});
