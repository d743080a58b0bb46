import { type ReactNode, useMemo, useRef } from 'react';
import { parseTrace, TRACE_FILE_BYTES, type Trace } from '../../client.js';
import { useSession } from '../shell/session.js';
import { keysOf } from '../shell/shortcuts.js';
import { size, titleOf } from '../ui/format.js';
import { Icon, IconButton } from '../ui/icon.js';
import { saveFile } from '../ui/save-file.js';
import { attempt } from '../ui/toasts.js';
import { asFile } from './history.js';
import type { Still } from './inspector.js';

async function readTrace(file: File): Promise<Trace> {
  if (file.size > TRACE_FILE_BYTES) {
    throw new Error(`${file.name} is not a trace: those hold at most ${size(TRACE_FILE_BYTES)}.`);
  }
  // Unlike a file's own `text`, a reader takes the UTF-16 that PowerShell's `>` writes.
  const reader = new FileReader();
  await new Promise((done) => {
    reader.onloadend = done;
    reader.readAsText(file);
  });
  try {
    return parseTrace(JSON.parse(`${reader.result}`));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Error(
      `${file.name} is not JSON (${error.message}). Save a trace here, or with \`statechat trace\`.`,
    );
  }
}

interface ToolbarProps {
  chat: string | null;
  whole: Trace;
  /** What is left of `whole` for that chat, which is what gets saved. */
  trace: Trace;
  still: Still | undefined;
  onPause(): void;
  onStill(still: Still | undefined): void;
}

export function Toolbar({ chat, whole, trace, still, onPause, onStill }: ToolbarProps): ReactNode {
  const { workspace, chats } = useSession();
  const picker = useRef<HTMLInputElement>(null);
  const traced = useMemo(
    () => new Set([...whole.checkpoints, ...whole.steps].map((step) => step.chat)),
    [whole],
  );
  const nameOf = (key: string): string => {
    const listed = chats.get(key);
    return listed ? titleOf(listed) : key;
  };

  async function open(file: File): Promise<void> {
    onStill({ trace: await readTrace(file), fileName: file.name });
    workspace.inspect(null);
  }

  return (
    <header className="toolbar">
      <IconButton
        icon="back"
        label="Back to chats"
        keys={keysOf('inspect')}
        onClick={() => workspace.activate(workspace.layout.value.active)}
      />
      <h1 className="wide-only">Inspector</h1>
      <select
        aria-label="Chat"
        value={chat ?? ''}
        onChange={({ target }) => workspace.inspect(target.value || null)}
      >
        <option value="">All chats</option>
        {[...new Set([...traced, chat])]
          .flatMap((key) => key || [])
          .map((key) => (
            <option key={key} value={key}>
              {nameOf(key)}
            </option>
          ))}
      </select>
      <span className="clip source" role="status">
        <span className="dot" data-status={still ? 'idle' : 'ready'} />
        {still ? (still.fileName ?? 'Paused') : 'Live'}
      </span>
      <button type="button" className="button" onClick={still ? () => onStill(undefined) : onPause}>
        <Icon name={still ? 'play' : 'pause'} /> {still ? 'Go live' : 'Pause'}
      </button>
      <button
        type="button"
        className="button"
        title="It holds no chat text. `statechat replay` reads it too."
        onClick={() =>
          saveFile('statechat-trace.json', asFile(trace, still?.trace.savedAt ?? Date.now()))
        }
      >
        Save
      </button>
      <button type="button" className="button" onClick={() => picker.current?.click()}>
        Open…
      </button>
      <input
        ref={picker}
        type="file"
        aria-label="A saved trace"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) void attempt(() => open(file));
          target.value = '';
        }}
      />
    </header>
  );
}
