import { type ReactNode, useRef } from 'react';
import type { Tab } from '../../client.js';
import { isTranscript, useView } from '../chat/use-view.js';
import { Boundary } from '../ui/boundary.js';
import { Icon, IconButton } from '../ui/icon.js';
import { attempt } from '../ui/toasts.js';
import { attachImages, DraftImages, IMAGE_TYPES } from './images.js';
import { PermissionCard } from './permission-card.js';
import { PromptBox } from './prompt-box.js';
import { Settings } from './settings.js';

/** Everything below the transcript: what waits for the person, and what they are writing. */
export function Composer({ tab, shown }: { tab: Tab; shown: boolean }): ReactNode {
  const chat = useView(tab, (view) => view.chat);
  const permissions = useView(tab, (view) => view.permissions);
  const running = useView(tab, (view) => view.running);
  const viewOnly = useView(tab, isTranscript);
  const isBlank = useView(
    tab,
    ({ draft, attachments }) => !/\S/.test(draft) && attachments.length === 0,
  );
  const picker = useRef<HTMLInputElement>(null);

  function send(): void {
    // What becomes of a prompt shows in the view, so its handle is not needed.
    if (!isBlank) void attempt(() => void tab.prompt());
  }

  return (
    <div className="composer">
      <div className="waiting">
        {permissions.map((pending, index) => (
          <PermissionCard
            key={pending.permissionId}
            tab={tab}
            pending={pending}
            keyed={shown && index === 0}
          />
        ))}
        <Queue tab={tab} />
      </div>
      <Notice tab={tab} />
      <form
        className="prompt"
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
        onDragOver={(event) => event.dataTransfer.types.includes('Files') && event.preventDefault()}
        onDrop={(event) => {
          const files = [...event.dataTransfer.files];
          if (files.length === 0) return;
          event.preventDefault();
          void attempt(() => attachImages(tab, files));
        }}
      >
        <DraftImages tab={tab} />
        <PromptBox tab={tab} shown={shown} onSend={send} />
        <div className="prompt-bar">
          <IconButton
            icon="image"
            label="Attach an image"
            onClick={() => picker.current?.click()}
          />
          <input
            ref={picker}
            type="file"
            accept={IMAGE_TYPES.join()}
            multiple
            hidden
            onChange={({ target }) => {
              void attempt(() => attachImages(tab, [...(target.files ?? [])]));
              target.value = '';
            }}
          />
          <div className="settings">
            <Boundary resetOn={chat} fallback="The agent’s settings could not be drawn.">
              {!viewOnly && <Settings tab={tab} />}
            </Boundary>
          </div>
          {running && !viewOnly && (
            <button
              type="button"
              className="button"
              title="Stop the turn (Esc)"
              onClick={() => attempt(() => tab.cancel())}
            >
              <Icon name="stop" /> Stop
            </button>
          )}
          <button type="submit" className="button primary" disabled={isBlank}>
            {viewOnly ? 'Adopt and send' : running ? 'Queue' : 'Send'}
          </button>
        </div>
      </form>
    </div>
  );
}

function Queue({ tab }: { tab: Tab }): ReactNode {
  const queue = useView(tab, (view) => view.queue);
  if (queue.length === 0) return null;
  const remove = async (promptId: string): Promise<void> => {
    if (!(await tab.removeQueued(promptId)))
      throw new Error('That prompt has already left the queue.');
  };
  return (
    <ol className="queue" aria-label="Queued prompts">
      {queue.map(({ promptId, prompt }) => (
        <li key={promptId}>
          <span className="tag">queued</span>
          <bdi className="clip">{prompt}</bdi>
          <IconButton
            icon="close"
            label="Remove from the queue"
            onClick={() => attempt(() => remove(promptId))}
          />
        </li>
      ))}
    </ol>
  );
}

/** Only the tab's view says that a prompt was not sent: the page keeps no timer or guess of its own. */
function Notice({ tab }: { tab: Tab }): ReactNode {
  const notice = useView(tab, (view) => view.notice);
  const error = useView(tab, (view) => view.error);
  const problem = notice ?? error;
  if (!problem) return null;
  return (
    <div className="notice" role="alert">
      <Icon name="warning" />
      <p>
        {problem.message}
        {problem.reason === 'adopt.turn_open' && ' Here, that is Adopt, in the chat’s menu.'}
      </p>
      {notice && <IconButton icon="close" label="Dismiss" onClick={() => tab.dismissNotice()} />}
    </div>
  );
}
