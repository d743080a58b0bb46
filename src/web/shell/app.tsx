import { type ReactNode, useEffect, useState } from 'react';
import { LockedOut } from '../access/locked-out.js';
import { Pane } from '../chat/pane.js';
import { Sidebar } from '../list/sidebar.js';
import { loadHighlighter } from '../rows/code.js';
import { Boundary } from '../ui/boundary.js';
import { EmptyState } from '../ui/empty-state.js';
import { Icon } from '../ui/icon.js';
import { useStore } from '../ui/store.js';
import { Toasts } from '../ui/toasts.js';
import { useAnswer } from '../ui/use-answer.js';
import { type Session, SessionContext, useSession } from './session.js';
import { useShortcut } from './shortcuts.js';
import { TabStrip } from './tab-strip.js';
import { useConnection, useRefusal } from './use-connection.js';

const loadInspector = () => import('../inspector/inspector.js');

/** The inspector is most wanted when the daemon is down, so the rest of the page is fetched early. */
const PREFETCH_AFTER_MS = 500;

export function App({ session }: { session: Session }): ReactNode {
  useEffect(() => {
    const timer = setTimeout(
      () => Promise.allSettled([loadInspector(), loadHighlighter()]),
      PREFETCH_AFTER_MS,
    );
    return () => clearTimeout(timer);
  }, []);
  return (
    <SessionContext value={session}>
      <Gate>
        <Shell />
      </Gate>
      <Toasts />
    </SessionContext>
  );
}

function Gate({ children }: { children: ReactNode }): ReactNode {
  const refusal = useRefusal();
  const { status } = useConnection();
  if (status === 'closed') return null;
  if (refusal) return <LockedOut why={refusal} />;
  return (
    <div className="page">
      {status === 'reconnecting' && (
        <p className="banner" role="status">
          <Icon name="warning" />
          <span>
            The daemon is not answering, and the page keeps trying. If it has stopped, run{' '}
            <code>statechat daemon start</code>.
          </span>
        </p>
      )}
      {children}
    </div>
  );
}

function Shell(): ReactNode {
  const { workspace } = useSession();
  const { tabs, active, inspector } = useStore(workspace.layout);
  /** On a narrow screen the list is a drawer. */
  const [listShown, setListShown] = useState(false);

  useShortcut('newTab', () => workspace.openInNewTab(null));
  useShortcut('closeTab', () => (inspector ? workspace.activate(active) : workspace.close(active)));
  useShortcut('previousTab', () => workspace.step(-1));
  useShortcut('nextTab', () => workspace.step(1));
  useShortcut('inspect', () =>
    inspector ? workspace.activate(active) : workspace.inspect(active.tab.view.chat),
  );

  return (
    <div className="stack">
      <div className="chats" inert={inspector !== null} data-list-shown={listShown}>
        <Sidebar onShow={setListShown} />
        <main className="tabs">
          <TabStrip onShowList={() => setListShown(true)} />
          <div className="stack">
            {tabs.map((open) => (
              <Pane key={open.id} tab={open.tab} shown={open === active && !inspector} />
            ))}
          </div>
        </main>
      </div>
      {inspector && (
        <LazyInspector chat={inspector.chat} onBack={() => workspace.activate(active)} />
      )}
    </div>
  );
}

function LazyInspector({ chat, onBack }: { chat: string | null; onBack(): void }): ReactNode {
  const { value: loaded, error } = useAnswer(loadInspector);
  const failure = (
    <EmptyState
      title="The inspector could not be shown"
      actions={
        <button type="button" className="button" onClick={onBack}>
          Back to chats
        </button>
      }
    >
      Check that the daemon is running, and reload the page.
    </EmptyState>
  );
  return (
    <Boundary fallback={failure}>
      {error ? failure : loaded && <loaded.Inspector chat={chat} />}
    </Boundary>
  );
}
