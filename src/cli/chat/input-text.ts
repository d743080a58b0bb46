import { isUtf8 } from 'node:buffer';
import { usageError } from '../failure.js';

/** Piped bytes as text, less any byte order mark. UTF-16 without one gives itself away by its NULs. */
export function inputText(bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  throw usageError('Standard input is not UTF-8 text. Convert it, as `iconv -t UTF-8` does.');
}
