import type { ReactNode } from 'react';
import { LongText } from './long-text.js';

/** Shows the characters that would reorder or hide text, so that a command reads as it will run. */
export function unmasked(text: string): string {
  return text.replace(
    /[\u200b\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `‹U+${mark.charCodeAt(0).toString(16)}›`,
  );
}

/** Lines after a value's first are indented, so none can pass for another field. */
function fieldLine([name, value]: [string, unknown]): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return `${name}: ${text}`.replaceAll('\n', '\n  ');
}

/** What a tool is given: a command as it would be typed, and then a line for each other field. */
export function ToolInput({ input }: { input: unknown }): ReactNode {
  if (input === undefined || input === null) return null;
  if (typeof input !== 'object') return <LongText className="output" text={unmasked(`${input}`)} />;
  const { command } = input as { command?: unknown };
  const isCommand = typeof command === 'string';
  const fields = Object.entries(input).filter(([name]) => !(isCommand && name === 'command'));
  return (
    <>
      {isCommand && <LongText className="output" language="bash" text={unmasked(command)} />}
      {fields.length > 0 && (
        <LongText className="output input" text={unmasked(fields.map(fieldLine).join('\n'))} />
      )}
    </>
  );
}
