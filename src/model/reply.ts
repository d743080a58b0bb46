import type { Row } from './row.js';

/** What the agent said in these rows, with each of its messages on a new line. */
export function replyOf(rows: readonly Row[]): string {
  const messages = rows.filter(({ role, kind }) => role === 'agent' && kind === 'message');
  return messages.map(({ text }) => text).join('\n');
}
