import { structuredPatch } from 'diff';
import { memo, type ReactNode, useMemo, useState } from 'react';
import type { ToolRow } from '../../client.js';
import { counted } from '../ui/format.js';
import { unmasked } from './tool-input.js';

const FIRST_LINES = 120;
const LINE_CHARS = 5000;
/** The search for the fewest changes is quadratic. Beyond this, the text is shown as replaced. */
const MOST_EDITS = 500;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'gap' };

function linesOf(before: string, after: string): string[] {
  const patch = structuredPatch('', '', before, after, '', '', {
    context: 3,
    maxEditLength: MOST_EDITS,
  });
  const marked = (mark: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => mark + line)
      : [];
  if (!patch) return [...marked('-', before), ...marked('+', after)];
  const lines = patch.hunks.flatMap((hunk) => ['@', ...hunk.lines]);
  // An edit's two sides are seldom whole files, so a missing last newline means nothing.
  return lines.slice(1).filter((line) => !line.startsWith('\\'));
}

const Diff = memo(function Diff({ path, oldText, newText }: ToolRow['diffs'][number]): ReactNode {
  const lines = useMemo(() => linesOf(oldText ?? '', newText), [oldText, newText]);
  const [most, setMost] = useState(FIRST_LINES);
  const count = (mark: string): number => lines.filter((line) => line.startsWith(mark)).length;
  return (
    <figure className="diff">
      <figcaption>
        <bdi className="clip">{unmasked(path)}</bdi>
        <span className="added">+{count('+')}</span>
        <span className="removed">−{count('-')}</span>
      </figcaption>
      <div className="diff-lines">
        {lines.slice(0, most).map((line, index) => (
          <div key={index} data-kind={KINDS[line.charAt(0)]}>
            {unmasked(line.slice(1, LINE_CHARS))}
            {line.length > LINE_CHARS && (
              <span className="tag">{counted(line.length - LINE_CHARS, 'more character')}</span>
            )}
          </div>
        ))}
      </div>
      {lines.length > most && (
        <button type="button" className="button" onClick={() => setMost(most * 10)}>
          Show more ({counted(lines.length - most, 'line')} left)
        </button>
      )}
    </figure>
  );
});

export function Diffs({ diffs }: Pick<ToolRow, 'diffs'>): ReactNode {
  return diffs.map(({ path, oldText, newText }, index) => (
    <Diff key={index} {...{ path, oldText, newText }} />
  ));
}
