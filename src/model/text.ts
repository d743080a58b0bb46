const encoder = new TextEncoder();

/** Unicode's bidirectional controls and the zero-width space: unseen, they reorder or split text. */
export const UNSEEN_MARKS = /[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

export function utf8Bytes(text: string): number {
  return encoder.encode(text).length;
}

/** The text's size in UTF-8 if that is over the limit. Text that cannot be over is not measured. */
export function bytesOver(text: string, limitBytes: number): number | undefined {
  if (text.length * 3 <= limitBytes) return undefined;
  const bytes = utf8Bytes(text);
  return bytes > limitBytes ? bytes : undefined;
}

/** The first `chars` UTF-16 units, never ending in half a character. */
export function head(text: string, chars: number): string {
  return text.length <= chars ? text : text.slice(0, chars).replace(/[\ud800-\udbff]$/, '');
}

/** The last `chars` UTF-16 units, never starting with half a character. */
export function tail(text: string, chars: number): string {
  return text.length <= chars ? text : text.slice(-chars).replace(/^[\udc00-\udfff]/, '');
}
