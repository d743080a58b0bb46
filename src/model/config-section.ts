import * as v from 'valibot';

/** Unknown keys are refused, because a misspelt one would silently leave its default in force. */
export function section<E extends v.ObjectEntries>(entries: E) {
  const known = Object.keys(entries).join(', ');
  return v.strictObject(entries, (issue) =>
    issue.expected === 'never' ? `no such key; the keys are ${known}` : 'it must be an object',
  );
}
