import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { tailTranscript } from '../../../src/host/transcripts/tail-transcript.js';
import { MemoryFiles } from '../../../src/testing/memory-files.js';
import { tempDir } from '../../support/temp-dir.js';
import { jsonl } from './lines.js';

export const PATH = '/chats/chat.jsonl';

export function fileWith(content, path = join(tempDir(), 'chat.jsonl')) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function memoryWith(content) {
  const files = new MemoryFiles();
  files.replace(PATH, content);
  return files;
}

/** A tail that is closed when the test ends. */
export async function opened(path, options = {}) {
  const errors = [];
  const tail = await tailTranscript(path, { onError: (error) => errors.push(error), ...options });
  onTestFinished(async () => {
    await tail.close();
    expect(errors).toEqual([]);
  });
  return tail;
}

export async function allRows(tail, lines = undefined) {
  while (tail.view.hasMore) await tail.loadOlder({ lines });
  await tail.numbered();
  return tail.view.rows;
}

export const rowsOf = async (...entries) =>
  allRows(await opened(PATH, { files: memoryWith(jsonl(...entries)) }));

/** Each row in a few words: who, what and, for a tool, how it went. */
export const sketch = (rows) =>
  rows.map(({ role, kind, text, status, reason }) => {
    if (kind === 'tool') return `tool ${status}: ${text}`;
    return reason ? `${kind} ${reason}` : `${kind === 'message' ? role : kind}: ${text}`;
  });

export const sketchOf = async (...entries) => sketch(await rowsOf(...entries));

/** The first view of a tail or a tab, this one included, that passes a test. */
export function viewWhere(store, passes) {
  return new Promise((resolve) => {
    const look = () => {
      if (!passes(store.getSnapshot())) return;
      unsubscribe();
      resolve(store.getSnapshot());
    };
    const unsubscribe = store.subscribe(look);
    look();
  });
}

export const showing = (store, text) =>
  viewWhere(store, ({ rows }) => rows.some((row) => row.text === text));

/** Holds back the jobs that match, until released. `reached` resolves with the first. */
export function holdJobs(files, matches) {
  let reach;
  let release;
  let isReleased = false;
  const reached = new Promise((resolve) => {
    reach = resolve;
  });
  const released = new Promise((resolve) => {
    release = () => {
      isReleased = true;
      resolve();
    };
  });
  const previous = files.beforeJob;
  files.beforeJob = async (held) => {
    await previous(held);
    if (isReleased || !matches(held)) return;
    reach(held);
    await Promise.race([
      released,
      new Promise((aborted) => held.signal.addEventListener('abort', aborted)),
    ]);
  };
  return { reached, release };
}
