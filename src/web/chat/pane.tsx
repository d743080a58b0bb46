import { memo, type ReactNode } from 'react';
import type { Tab, TabView } from '../../client.js';
import { Composer } from '../composer/composer.js';
import { Boundary } from '../ui/boundary.js';
import { EmptyState } from '../ui/empty-state.js';
import { useStoreByFrame } from '../ui/store.js';
import { Header } from './header.js';
import { NewChat } from './new-chat.js';
import { Transcript } from './transcript.js';
import { useView } from './use-view.js';

interface PaneProps {
  tab: Tab;
  shown: boolean;
}

const UNDRAWN = (
  <EmptyState title="This chat could not be drawn">
    The browser’s console says why. The chat itself goes on, and the CLI can still reach it.
  </EmptyState>
);

/** All of one tab. Each tab has its own for as long as it is open, and draws only from its own view. */
export const Pane = memo(function Pane({ tab, shown }: PaneProps): ReactNode {
  const chat = useView(tab, (view) => view.chat);
  const failed = useView(tab, ({ status }) => status === 'failed');
  return (
    <section className="pane" role="tabpanel" inert={!shown} data-chat={chat}>
      <Boundary resetOn={chat} fallback={UNDRAWN}>
        {chat !== null && !failed && <Header key={`header:${chat}`} tab={tab} chat={chat} />}
        <Body key={`body:${chat}`} tab={tab} shown={shown} />
        {!failed && <Composer tab={tab} shown={shown} />}
      </Boundary>
    </section>
  );
});

function Body({ tab, shown }: PaneProps): ReactNode {
  const view = useStoreByFrame(tab, shown);
  const hasRows = view.rows.length + view.sends.length > 0 || view.canLoadOlder;
  if (view.status === 'failed') return <Failure tab={tab} view={view} />;
  if (hasRows) return <Transcript tab={tab} view={view} />;
  if (view.chat === null) return <NewChat tab={tab} />;
  if (view.status === 'live')
    return <EmptyState title="Nothing has been said yet">Write the first prompt below.</EmptyState>;
  return (
    <div className="late">
      <EmptyState title="Opening the chat…">You can write a prompt meanwhile.</EmptyState>
    </div>
  );
}

function Failure({ tab, view: { chat, error, draft } }: { tab: Tab; view: TabView }): ReactNode {
  const moveDraft = (): void => {
    const { attachments } = tab.view;
    tab.setDraft('', []);
    tab.select(null);
    tab.setDraft([tab.view.draft, draft].filter(Boolean).join('\n\n'), [
      ...tab.view.attachments,
      ...attachments,
    ]);
  };
  return (
    <EmptyState
      title="This chat cannot be opened"
      actions={
        <>
          <button type="button" className="button" onClick={() => tab.select(chat)}>
            Try again
          </button>
          <button type="button" className="button" onClick={moveDraft}>
            {draft ? 'Take the draft to a new chat' : 'Begin a new chat'}
          </button>
        </>
      }
    >
      {error?.message}
    </EmptyState>
  );
}
