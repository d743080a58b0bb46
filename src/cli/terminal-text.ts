// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what this file removes

import { head, UNSEEN_MARKS } from '../model/text.js';

/** Colours and cursor moves, which carry no text, and the carriage return of a CRLF. */
const DECORATION = /\x1b\[[0-9;?]*[a-zA-Z]|\r(?=\n|$)/g;
/** Every control but tab and newline, and the marks that reorder the text after them. */
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const CONTROL_PICTURES = 0x2400;

function visible(control: string): string {
  const code = control.charCodeAt(0);
  return code < 0x20 ? String.fromCharCode(CONTROL_PICTURES + code) : '\ufffd';
}

/** Text with every control and unseen mark shown as a symbol and nothing left out: for what a person approves. */
export function literalText(text: string): string {
  return text.replace(CONTROL, visible).replace(UNSEEN_MARKS, visible);
}

/** Text that a terminal can only display, even if a sequence is split between two calls. */
export function safeText(text: string): string {
  // The milder marks are left, since prose in Arabic, Hebrew or Thai needs them.
  return text.replace(DECORATION, '').replace(CONTROL, visible);
}

/** Safe text on one line, cut to about `maxChars`. */
export function safeLine(text: string, maxChars = Number.POSITIVE_INFINITY): string {
  const line = safeText(text).replace(/\s+/g, ' ').trim();
  return line.length > maxChars ? `${head(line, maxChars - 1)}…` : line;
}

/** JSON that parses to the same value, with the controls that `stringify` lets through escaped. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value).replace(
    CONTROL,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
