import { utf8Bytes } from './text.js';

/** Text, or whole characters of it in UTF-8. */
export type Part = string | Uint8Array;

/** JSON text in parts, so that what is already serialized is joined without being copied. */
export interface Spliced {
  parts: readonly Part[];
  /** Its size in UTF-8. */
  bytes: number;
}

const decoder = new TextDecoder();

export function measure(text: string): Spliced {
  return { parts: [text], bytes: utf8Bytes(text) };
}

export function measureJson(value: unknown): Spliced {
  return measure(JSON.stringify(value));
}

export function wholeText({ parts }: Spliced): string {
  let text = '';
  for (const part of parts) text += typeof part === 'string' ? part : decoder.decode(part);
  return text;
}

class Splicer implements Spliced {
  readonly parts: Part[] = [];
  bytes = 0;

  add(more: Spliced | Part): void {
    if (typeof more === 'string' || more instanceof Uint8Array) {
      this.#push(more);
      this.bytes += more.length;
    } else {
      for (const part of more.parts) this.#push(part);
      this.bytes += more.bytes;
    }
  }

  #push(part: Part): void {
    const last = this.parts.at(-1);
    if (typeof part === 'string' && typeof last === 'string') {
      this.parts[this.parts.length - 1] = last + part;
    } else if (part.length > 0) {
      this.parts.push(part);
    }
  }
}

/** A template tag. Its literal text and its plain strings must be ASCII; `measure` any other. */
export function spliced(literals: TemplateStringsArray, ...values: (Spliced | Part)[]): Spliced {
  const whole = new Splicer();
  for (const [at, literal] of literals.entries()) {
    whole.add(literal);
    whole.add(values[at] ?? '');
  }
  return whole;
}

export function arrayOf(items: readonly Spliced[]): Spliced {
  const whole = new Splicer();
  whole.add('[');
  for (const [at, item] of items.entries()) {
    if (at > 0) whole.add(',');
    whole.add(item);
  }
  whole.add(']');
  return whole;
}
