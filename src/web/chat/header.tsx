import { type ReactNode, useState } from 'react';
import { hasReason, type Tab } from '../../client.js';
import { useSession } from '../shell/session.js';
import { keysOf } from '../shell/shortcuts.js';
import { FormDialog } from '../ui/dialog.js';
import { titleOf } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Menu } from '../ui/menu.js';
import { STATUS_WORDS } from '../ui/status-dot.js';
import { attempt } from '../ui/toasts.js';
import { Artifacts } from './artifacts.js';
import { isTranscript, useView } from './use-view.js';

/** Names the chat, and holds what can be done to it as a whole. */
export function Header({ tab, chat }: { tab: Tab; chat: string }): ReactNode {
  const { client, workspace } = useSession();
  const name = useView(tab, ({ heading }) => heading?.name);
  const title = useView(tab, ({ heading }) => (heading ? titleOf(heading) : ''));
  const peer = useView(tab, ({ heading }) => heading?.peer);
  const place = useView(tab, ({ heading }) => heading && `${heading.harness} · ${heading.cwd}`);
  const viewOnly = useView(tab, isTranscript);
  const state = useView(tab, ({ status, detail }) => {
    if (status !== 'live' || !detail) return status === 'opening' ? 'Opening…' : 'Reconnecting…';
    return STATUS_WORDS[detail.status];
  });
  const [dialog, setDialog] = useState<'artifacts' | 'rename' | 'delete' | 'forceAdopt'>();
  const close = (): void => setDialog(undefined);
  const sessionId = chat;

  async function adopt(): Promise<void> {
    await client.request('_statechat/adopt', { sessionId }).catch((error: unknown) => {
      if (!hasReason(error, 'adopt.turn_open')) throw error;
      setDialog('forceAdopt');
    });
  }
  async function rename(newName: string): Promise<void> {
    await client.request('_acpmux/rename', { sessionId, newName }).catch((error: unknown) => {
      if (!hasReason(error, 'params.invalid')) throw error;
      // What comes before the rule names the wire's field, which means nothing to a person.
      throw new Error(`That name will not do: ${error.message.split(': ').at(-1)}.`);
    });
  }
  async function remove(): Promise<void> {
    await client.request('_acpmux/kill', { sessionId, purge: true });
    workspace.forget(chat);
  }

  return (
    <header className="chat-header">
      <h1 className="clip" title={name}>
        <bdi>{title}</bdi>
      </h1>
      {peer && <bdi className="host">{peer}</bdi>}
      <bdi className="clip place" title={place ?? undefined}>
        {place}
      </bdi>
      <span className="state">{state}</span>
      <button
        type="button"
        className="button quiet"
        aria-label="Artifacts"
        onClick={() => setDialog('artifacts')}
      >
        <Icon name="file" /> <span className="wide-only">Artifacts</span>
      </button>
      <button
        type="button"
        className="button quiet"
        aria-label="Lifecycle"
        title={`What this chat is waiting for (${keysOf('inspect')})`}
        onClick={() => workspace.inspect(chat)}
      >
        <Icon name="chart" /> <span className="wide-only">Lifecycle</span>
      </button>
      <Menu
        label="Chat menu"
        corner="top-right"
        items={[
          viewOnly && { label: 'Adopt', run: () => attempt(adopt) },
          !viewOnly && { label: 'Rename…', run: () => setDialog('rename') },
          { label: 'Open in a new tab', run: () => workspace.openInNewTab(chat) },
          !viewOnly && {
            label: 'Stop the agent',
            run: () => attempt(() => client.request('_acpmux/kill', { sessionId })),
          },
          !viewOnly && { label: 'Delete…', danger: true, run: () => setDialog('delete') },
        ]}
      />
      {dialog === 'artifacts' && <Artifacts chat={chat} onClose={close} />}
      {dialog === 'rename' && (
        <FormDialog
          title="Rename the chat"
          verb="Rename"
          onClose={close}
          onSubmit={(fields) => rename(`${fields.get('name')}`)}
        >
          <label>
            Name
            <input
              name="name"
              defaultValue={name}
              required
              autoComplete="off"
              data-focus
              onFocus={({ target }) => target.select()}
            />
          </label>
        </FormDialog>
      )}
      {dialog === 'delete' && (
        <FormDialog title="Delete the chat" verb="Delete" danger onClose={close} onSubmit={remove}>
          <p>
            This stops the agent of <bdi>“{title}”</bdi> and erases the chat’s history for good.
          </p>
        </FormDialog>
      )}
      {dialog === 'forceAdopt' && (
        <FormDialog
          title="Its last turn is still open"
          verb="Adopt anyway"
          danger
          onClose={close}
          onSubmit={() => client.request('_statechat/adopt', { sessionId, force: true })}
        >
          <p>If its agent is still at work elsewhere, two agents will write to one session.</p>
        </FormDialog>
      )}
    </header>
  );
}
