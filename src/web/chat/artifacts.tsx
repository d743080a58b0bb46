import { type ReactNode, useCallback, useState } from 'react';
import type { Client } from '../../client.js';
import { LongText } from '../rows/long-text.js';
import { useSession } from '../shell/session.js';
import { Dialog } from '../ui/dialog.js';
import { EmptyState } from '../ui/empty-state.js';
import { baseName, size } from '../ui/format.js';
import { IconButton } from '../ui/icon.js';
import { saveFile } from '../ui/save-file.js';
import { attempt } from '../ui/toasts.js';
import { useAnswer } from '../ui/use-answer.js';

const FIRST_ARTIFACTS = 200;
const MOST_SAVED_BYTES = 256 * 2 ** 20;
/** SVG is not among them: like HTML, it is shown as its source. */
const RASTER = /^(png|jpe?g|gif|webp)$/;

const bytesOf = (base64: string): Uint8Array<ArrayBuffer> => {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
};

async function save(client: Client, sessionId: string, path: string): Promise<void> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  for (let offset = 0, eof = false; !eof; offset += parts.at(-1)?.length ?? 0) {
    const chunk = await client.request('_statechat/artifact_read', { sessionId, path, offset });
    if (chunk.size > MOST_SAVED_BYTES) {
      throw new Error(
        `The page saves files of up to ${size(MOST_SAVED_BYTES)}. Copy it from ${path}.`,
      );
    }
    parts.push(bytesOf(chunk.data));
    eof = chunk.eof;
  }
  saveFile(baseName(path), new Blob(parts));
}

/** The files that a chat created, attached or referred to. */
export function Artifacts({ chat, onClose }: { chat: string; onClose(): void }): ReactNode {
  const { client } = useSession();
  const [opened, setOpened] = useState<string>();
  const [most, setMost] = useState(FIRST_ARTIFACTS);
  const { value: index, error } = useAnswer(
    useCallback(
      (signal) => client.request('_statechat/artifacts', { sessionId: chat }, { signal }),
      [client, chat],
    ),
  );
  const artifacts =
    index?.artifacts.toSorted((a, b) => Number(b.readable) - Number(a.readable)) ?? [];

  function content(): ReactNode {
    if (error)
      return <EmptyState title="The files could not be listed">{error.message}</EmptyState>;
    if (!index) return <EmptyState title="Reading the chat…" />;
    if (opened) return <Preview chat={chat} path={opened} onBack={() => setOpened(undefined)} />;
    if (artifacts.length === 0) {
      return (
        <EmptyState title="No files yet">
          Those that the chat creates, attaches or names are listed here.
        </EmptyState>
      );
    }
    return (
      <div className="artifacts">
        {artifacts.slice(0, most).map(({ path, provenance, readable }) => (
          <button
            key={path}
            type="button"
            disabled={!readable}
            title={
              readable
                ? path
                : 'Only files that a completed tool call named, or that you attached, can be opened.'
            }
            onClick={() => setOpened(path)}
          >
            <bdi>{baseName(path)}</bdi>
            <bdi className="clip">{path}</bdi>
            <span className="tag">{provenance}</span>
          </button>
        ))}
        {artifacts.length > most && (
          <button type="button" onClick={() => setMost(most * 5)}>
            Show more
          </button>
        )}
        {index.partial && <p>This chat is long, so these are only from its newest part.</p>}
      </div>
    );
  }

  return (
    <Dialog title="Artifacts" wide onClose={onClose}>
      {content()}
    </Dialog>
  );
}

/** A file comes as bytes over the socket and has no address, so nothing in it can run. */
function Preview({
  chat,
  path,
  onBack,
}: {
  chat: string;
  path: string;
  onBack(): void;
}): ReactNode {
  const { client } = useSession();
  const { value: file, error } = useAnswer(
    useCallback(
      async (signal) => {
        const chunk = await client.request(
          '_statechat/artifact_read',
          { sessionId: chat, path },
          { signal },
        );
        return { ...chunk, text: new TextDecoder().decode(bytesOf(chunk.data)) };
      },
      [client, chat, path],
    ),
  );
  const extension = baseName(path).split('.').at(-1)?.toLowerCase() ?? '';

  function content(): ReactNode {
    if (error) return <EmptyState title="The file could not be read">{error.message}</EmptyState>;
    if (!file) return <EmptyState title="Reading the file…" />;
    if (RASTER.test(extension) && file.eof) {
      return <img alt={baseName(path)} src={`data:image/${extension};base64,${file.data}`} />;
    }
    if (file.text.includes('\0'))
      return <EmptyState title="No preview">Save the file to open it.</EmptyState>;
    return (
      <>
        <LongText className="output" text={file.text} language={extension} />
        {!file.eof && <p>This is the start of the file. Save it to read the rest.</p>}
      </>
    );
  }

  return (
    <div className="preview">
      <div className="preview-bar">
        <IconButton icon="back" label="All files" onClick={onBack} autoFocus />
        <bdi className="clip">{path}</bdi>
        {file && <span>{size(file.size)}</span>}
        <button
          type="button"
          className="button"
          disabled={!file}
          onClick={() => attempt(() => save(client, chat, path))}
        >
          Save
        </button>
      </div>
      {content()}
    </div>
  );
}
