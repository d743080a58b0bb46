import { MAX_PATH_CHARS } from './limits.js';

/** What relative paths, and those that start with `~`, are relative to. */
export interface Places {
  cwd: string | undefined;
  home: string;
}

/** An absolute, `~/` or `file://` path that starts a word. A lone `/word` is more often a command. */
const MENTION =
  /(?<![^\s"'`([<=,])(?:~|(?:file:\/\/)?\/[\p{L}\p{N}_.@%+-]{1,255})(?:\/[\p{L}\p{N}_.@%+~-]{1,255}){1,64}/gu;
const MENTIONS_PER_TEXT = 100;

/** The paths that prose or output mentions. */
export function pathsIn(text: string): string[] {
  if (!text.includes('/')) return [];
  const paths = new Set<string>();
  for (const [path] of text.matchAll(MENTION)) {
    if (paths.add(path.replace(/\.+$/, '')).size === MENTIONS_PER_TEXT) break;
  }
  // A match is a slice, which would keep the whole text alive; a clone is not.
  return paths.size > 0 ? structuredClone([...paths]) : [];
}

/** Devices and the kernel's own files are never a chat's artifacts. */
export function isSystemPath(path: string): boolean {
  return /^\/(dev|proc|sys)(\/|$)/.test(path);
}

/** Whether one tool would expand this name, and another take it as it stands. */
export function isAmbiguous(name: string): boolean {
  return /^(~|file:)/.test(name);
}

/** A tool's path, put after the folder that the tool ran in if it is plainly relative. */
export function startingFrom(folder: string | undefined, name: string): string {
  return !folder || name.startsWith('/') || isAmbiguous(name) ? name : `${folder}/${name}`;
}

/** The one spelling of a path, by its text alone. Undefined for what cannot be a local file. */
export function absolutePath(name: string, { cwd, home }: Places): string | undefined {
  const local = name.startsWith('file://') ? pathOfUrl(name) : name.replace(/^~(?=\/)/, () => home);
  if (!local || local.length > MAX_PATH_CHARS || /^[a-z][\w+.-]*:\/\/|\0/i.test(local))
    return undefined;
  if (!local.startsWith('/') && !cwd?.startsWith('/')) return undefined;
  const parts: string[] = [];
  for (const part of (local.startsWith('/') ? local : `${cwd}/${local}`).split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  const path = `/${parts.join('/')}`;
  return isSystemPath(path) ? undefined : path;
}

function pathOfUrl(url: string): string | undefined {
  try {
    const { hostname, pathname } = new URL(url);
    return hostname === '' ? decodeURIComponent(pathname) : undefined;
  } catch {
    return undefined;
  }
}
