import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { badConfig, type Config, parseConfig } from '../model/config.js';
import { messageOf } from '../model/errors.js';
import { writePrivateFile } from './private-files.js';

function readText(path: string): string {
  try {
    // TextDecoder drops the byte order mark that some editors write.
    return existsSync(path)
      ? new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path))
      : '';
  } catch (error) {
    const how = error instanceof TypeError ? ' as UTF-8 text' : '';
    throw badConfig(path, `it cannot be read${how} (${messageOf(error)})`);
  }
}

/** Reads config.json, which may be absent or empty, and may hold comments and trailing commas. */
export function readConfig(path: string): Config {
  const text = readText(path);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return parseConfig(value ?? {}, path);
  // The text itself is not quoted, since it may hold a token.
  const lines = text.slice(0, first.offset).split('\n');
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  throw badConfig(path, `it is not valid JSON at ${place} (${printParseErrorCode(first.error)})`);
}

/** Sets one key, or with `undefined` removes it, and keeps the rest as the person wrote it. */
export function editConfig(path: string, key: string[], value: unknown): void {
  const text = readText(path);
  const edits = modify(text, key, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  writePrivateFile(existsSync(path) ? realpathSync(path) : path, applyEdits(text, edits));
}
