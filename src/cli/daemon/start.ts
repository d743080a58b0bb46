import { spawn } from 'node:child_process';
import { addAbortListener } from 'node:events';
import { closeSync, openSync, renameSync, statSync } from 'node:fs';
import type { Home } from '../../io/home.js';
import { makePrivateFolder } from '../../io/private-files.js';
import { programPath } from '../../io/program-path.js';
import { fromWireError, messageOf, StatechatError, type WireError } from '../../model/errors.js';

const MAX_LOG_BYTES = 4 * 1024 * 1024;
/**
 * By default V8 lets the heap grow to several times what is live before it collects, and keeps the
 * 32 MB of young space that one burst of work made it take.
 */
const HEAP_FLAGS = ['--heap-growing-percent=20', '--max-semi-space-size=8'];

/** What a daemon tells the command that started it: nothing wrong, or why it cannot serve. */
export interface StartReport {
  error?: WireError;
}

function openLog({ dir, log }: Home): number {
  try {
    makePrivateFolder(dir);
    const size = statSync(log, { throwIfNoEntry: false })?.size ?? 0;
    if (size > MAX_LOG_BYTES) renameSync(log, `${log}.old`);
    return openSync(log, 'a', 0o600);
  } catch (error) {
    throw new StatechatError(
      'home.unusable',
      `Cannot use ${dir} as statechat's home (${messageOf(error)}). Set STATECHAT_HOME to a folder that you can write to.`,
    );
  }
}

/** Starts a daemon that outlives this command. Resolves once it serves, or fails as it did. */
export function startDetached(home: Home, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const log = openLog(home);
  const child = spawn(process.execPath, [...HEAP_FLAGS, programPath('cli.cjs'), 'daemon', 'run'], {
    cwd: home.dir,
    env: { ...process.env, STATECHAT_HOME: home.dir },
    stdio: ['ignore', log, log, 'ipc'],
    detached: true,
  });
  closeSync(log);
  let aborting: Disposable | undefined;
  return new Promise<void>((resolve, reject) => {
    aborting = addAbortListener(signal, () => reject(signal.reason));
    child.once('error', reject);
    child.once('message', ({ error }: StartReport) =>
      error ? reject(fromWireError(error)) : resolve(),
    );
    child.once('close', (code, killedBy) => {
      const message = `The daemon ended as it started (${killedBy ?? `exit code ${code}`}). See \`statechat daemon logs\`.`;
      reject(new StatechatError('daemon.start_failed', message));
    });
  }).finally(() => {
    aborting?.[Symbol.dispose]();
    if (child.connected) child.disconnect();
    child.unref();
  });
}
