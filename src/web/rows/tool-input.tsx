import type { ReactNode } from 'react';
import { type ToolRow, UNSEEN_MARKS } from '../../client.js';
import { LongText } from './long-text.js';

/** Shows the characters that would reorder or hide text, so that a command reads as it will run. */
export function unmasked(text: string): string {
  return text.replace(UNSEEN_MARKS, (mark) => `‹U+${mark.charCodeAt(0).toString(16)}›`);
}

/** Lines after a value's first are indented, so none can pass for another field. */
function fieldLine([name, value]: [string, unknown]): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return `${name}: ${text}`.replaceAll('\n', '\n  ');
}

interface ToolInputProps {
  input: unknown;
  /** Shown if there is no input. */
  locations?: ToolRow['locations'];
}

/** What a tool is given: a command as it would be typed, and then a line for each other field. */
export function ToolInput({ input: given, locations = [] }: ToolInputProps): ReactNode {
  const input =
    given ?? locations.map(({ path, line }) => (line ? `${path}:${line}` : path)).join('\n');
  if (input === '') return null;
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
