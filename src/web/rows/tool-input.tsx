import type { ReactNode } from 'react';
import { LongText } from './long-text.js';

/** Shows the characters that would reorder or hide text, so that a command reads as it will run. */
export function unmasked(text: string): string {
  return text.replace(
    /[\u200b\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `‹U+${mark.charCodeAt(0).toString(16)}›`,
  );
}

/** What a tool is given: a command as it would be typed, and all else as JSON. */
export function ToolInput({ input }: { input: unknown }): ReactNode {
  if (input === undefined || input === null) return null;
  if (typeof input === 'string') return <LongText className="output" text={unmasked(input)} />;
  const { command, ...others } = input as Record<string, unknown>;
  const isCommand = typeof command === 'string';
  const json = JSON.stringify(isCommand ? others : input, null, 2);
  return (
    <>
      {isCommand && <LongText className="output" language="bash" text={unmasked(command)} />}
      {json !== '{}' && <LongText className="output" language="json" text={unmasked(json)} />}
    </>
  );
}
