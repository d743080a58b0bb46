import { memo, type ReactNode, useState } from 'react';
import { counted } from '../ui/format.js';
import { Code } from './code.js';
import { PIECE_CHARS } from './pieces.js';

const FIRST_BLOCKS = 4;

/** The first few blocks of a text, each ending with a line if it can. */
function blocksOf(text: string, most: number): { start: number; end: number }[] {
  const blocks = [];
  for (let start = 0; start < text.length && blocks.length < most; ) {
    const window = text.slice(start, start + PIECE_CHARS);
    const whole = window.length < PIECE_CHARS;
    const end = start + ((!whole && window.lastIndexOf('\n') + 1) || window.length);
    blocks.push({ start, end });
    start = end;
  }
  return blocks;
}

interface LongTextProps {
  text: string;
  className: string;
  language?: string;
}

/** Text as it is, of any length. The browser lays out only the blocks that are in sight. */
export const LongText = memo(function LongText({
  text,
  className,
  language,
}: LongTextProps): ReactNode {
  const [most, setMost] = useState(FIRST_BLOCKS);
  const blocks = blocksOf(text, most);
  const left = text.length - (blocks.at(-1)?.end ?? 0);
  return (
    <div className={`long-text ${className}`}>
      {blocks.map(({ start, end }, index) => (
        <div key={start}>
          {language && index < FIRST_BLOCKS ? (
            <Code code={text.slice(start, end)} language={language} />
          ) : (
            text.slice(start, end)
          )}
        </div>
      ))}
      {left > 0 && (
        <button type="button" className="button" onClick={() => setMost(Infinity)}>
          Show the other {counted(left, 'character')}
        </button>
      )}
    </div>
  );
});
