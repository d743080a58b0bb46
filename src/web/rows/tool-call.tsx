import { type ReactNode, useState } from 'react';
import stripAnsi from 'strip-ansi';
import type { Tab, ToolRow } from '../../client.js';
import type { IconName } from '../ui/icon.js';
import { attempt } from '../ui/toasts.js';
import { Diffs } from './diff.js';
import { Fold } from './fold.js';
import { LongText } from './long-text.js';
import { ToolInput } from './tool-input.js';

const ICONS: Partial<Record<ToolRow['toolKind'], IconName>> = {
  read: 'file',
  edit: 'edit',
  delete: 'close',
  move: 'file',
  search: 'search',
  execute: 'terminal',
  think: 'thought',
  fetch: 'globe',
};

const NOTES: Record<ToolRow['status'], ReactNode> = {
  running: <span className="spinner" role="img" aria-label="Running" />,
  failed: <span className="tag bad">failed</span>,
  completed: null,
};

/** Without a terminal's colours, or the code fence that some adapters put around all of it. */
function plainOutput(output: string): string {
  return stripAnsi(/^(`{3,})\w*\n(.*)\n\1\n?$/s.exec(output)?.[2] ?? output);
}

export function ToolCall({ row, tab }: { row: ToolRow; tab: Tab }): ReactNode {
  const { id, text, toolKind, status, input, output, diffs, locations } = row;
  const hasMore = input != null || output !== '' || diffs.length > 0 || locations.length > 0;
  return (
    <Fold
      id={id}
      icon={ICONS[toolKind] ?? 'tool'}
      title={text}
      note={NOTES[status]}
      openAtFirst={diffs.length > 0 && status === 'completed'}
    >
      {hasMore && <ToolBody row={row} tab={tab} />}
    </Fold>
  );
}

function ToolBody({ row, tab }: { row: ToolRow; tab: Tab }): ReactNode {
  const { input, output, diffs, locations, fullOutputAt } = row;
  const [fetched, setFetched] = useState<{ at?: number; text: string }>();
  const whole = fetched?.at === fullOutputAt ? fetched?.text : undefined;
  const fetchWhole = async (): Promise<void> =>
    setFetched({ at: fullOutputAt, text: await tab.toolOutput(row) });
  return (
    <>
      {diffs.length === 0 && <ToolInput input={input} locations={locations} />}
      <Diffs diffs={diffs} />
      {output && <LongText className="output" text={plainOutput(whole ?? output)} />}
      {fullOutputAt !== undefined && whole === undefined && (
        <button type="button" className="button" onClick={() => attempt(fetchWhole)}>
          Fetch the rest of the output
        </button>
      )}
    </>
  );
}
