import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasReason } from '../model/errors.js';

const LOOKS_LIKE_A_PATH = /^[/.~]|\.(jsonl?|zst)$/;

/** Acts on an argument that names either a file, which needs no daemon, or a chat. */
export async function fileOrChat<T>(
  given: string,
  act: { file(path: string): Promise<T>; chat(key: string): Promise<T> },
): Promise<T> {
  const exists = existsSync(given);
  const isInFolder = given.includes('/') && existsSync(dirname(given));
  // A chat is often named after a folder, and a peer's chat has a slash in its name.
  if (LOOKS_LIKE_A_PATH.test(given) || (exists && !statSync(given).isDirectory()))
    return act.file(given);
  try {
    return await act.chat(given);
  } catch (error) {
    if ((exists || isInFolder) && hasReason(error, 'session.not_found')) return act.file(given);
    throw error;
  }
}
