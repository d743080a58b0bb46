import type { Stats } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { StatechatError } from '../../model/errors.js';
import { isSystemPath } from '../../model/transcript/paths.js';
import type { ArtifactChunk } from '../../model/transcript/wire.js';
import { OPEN_TO_READ } from './descriptor.js';

/** Linux's O_PATH: holds a file without opening it, so no device is woken and no lock of ours is dropped. */
const HOLD_ONLY = 0o10000000;

export interface Bounds {
  cwd: string;
  /** Folders of which nothing is ever served. */
  forbidden: readonly string[];
}

export function refusal(path: string, why: string): StatechatError {
  return new StatechatError('artifact.denied', `${path} is not served: ${why}.`, {
    data: { path },
  });
}

/** Reads part of a file that a chat vouches for, if the file that is really there may be served. */
export async function readArtifact(
  path: string,
  bounds: Bounds,
  part: { offset: number; length: number },
): Promise<ArtifactChunk> {
  try {
    // Every check and the read go through one descriptor, which no change of links can redirect.
    const held = process.platform === 'linux' ? await open(path, HOLD_ONLY) : undefined;
    const pinned = held ? `/proc/self/fd/${held.fd}` : path;
    return await checkAndRead(path, pinned, bounds, part).finally(() => held?.close());
  } catch (error) {
    if (error instanceof StatechatError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'ENOENT') throw refusal(path, `it cannot be opened (${code})`);
    throw new StatechatError('artifact.missing', `${path} no longer exists.`, { data: { path } });
  }
}

async function checkAndRead(
  path: string,
  pinned: string,
  { cwd, forbidden }: Bounds,
  { offset, length }: { offset: number; length: number },
): Promise<ArtifactChunk> {
  const real = await realpath(pinned);
  const checked = await stat(real);
  if (!checked.isFile() || isSystemPath(real)) throw refusal(path, 'it is not a regular file');
  for (const folder of forbidden) {
    if (await belongsTo(folder, real, checked))
      throw refusal(path, 'it is in statechat’s own home');
  }
  if (!isWithin(await resolved(cwd), real) && real !== (await withSystemLinks(path))) {
    throw refusal(path, 'it is a link that leads out of the working directory');
  }
  const handle = await open(pinned, OPEN_TO_READ);
  try {
    const opened = await handle.stat();
    if (!isSameFile(opened, checked))
      throw refusal(path, 'it was replaced while it was being opened');
    const buffer = Buffer.alloc(Math.max(0, Math.min(length, opened.size - offset)));
    const { bytesRead } = await handle.read(buffer, 0, buffer.length, offset);
    const data = buffer.toString('base64', 0, bytesRead);
    return { size: opened.size, offset, data, eof: offset + bytesRead >= opened.size };
  } finally {
    await handle.close();
  }
}

/** By its path or, since a hard link has a path of its own, by being one of the folder's files. */
async function belongsTo(folder: string, real: string, file: Stats): Promise<boolean> {
  if (isWithin(await resolved(folder), real)) return true;
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const own = await Promise.all(
    names.map((name) => stat(join(folder, name)).catch(() => undefined)),
  );
  return own.some((stats) => stats && isSameFile(stats, file));
}

/** Only the system can make a link at the top, such as /tmp on macOS, so that one is trusted. */
async function withSystemLinks(path: string): Promise<string> {
  const [, top = '', ...rest] = path.split(sep);
  return join(await resolved(sep + top), ...rest);
}

function resolved(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}

function isWithin(folder: string, path: string): boolean {
  return folder !== '' && path.startsWith(join(folder, sep));
}

function isSameFile(one: Stats, other: Stats): boolean {
  return one.dev === other.dev && one.ino === other.ino;
}
