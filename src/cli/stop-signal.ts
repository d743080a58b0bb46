import { once } from 'node:events';
import { StatechatError } from '../model/errors.js';
import { ExitCode } from './failure.js';

let stop: AbortController | undefined;

/**
 * Aborts with `interrupted` on Ctrl-C, SIGTERM or SIGHUP, and with `output.closed` when the reader
 * of stdout goes away. A command that takes it must wind up by itself; any other just ends.
 */
export function stopSignal(): AbortSignal {
  if (!stop) {
    stop = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, interrupt);
  }
  return stop.signal;
}

/** Resolves once the signal has aborted, which it may have already. */
export async function stopped(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}

/** The stop signal, which also aborts with `timeout` after `timeoutMs`, if that is given. */
export function stopSignalWithin(timeoutMs: number | undefined): AbortSignal {
  if (timeoutMs === undefined) return stopSignal();
  const limit = new AbortController();
  const message = `Gave up after ${timeoutMs / 1000} s. Give a longer --timeout, or none.`;
  setTimeout(() => limit.abort(new StatechatError('timeout', message)), timeoutMs).unref();
  return AbortSignal.any([stopSignal(), limit.signal]);
}

/** What Ctrl-C does. The second one does not wait for the command to wind up. */
export function interrupt(): void {
  if (!stop || stop.signal.aborted) process.exit(ExitCode.interrupted);
  stop.abort(new StatechatError('interrupted', 'Interrupted.'));
}

/** Makes `statechat ... | head` end quietly. */
export function watchOutputPipes(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    const closed = error.code === 'EPIPE';
    const message = `Cannot write the output: ${error.message}`;
    if (!closed) process.stderr.write(`statechat: ${message}\n`);
    if (!closed) process.exitCode = ExitCode.failed;
    if (!stop) process.exit();
    stop.abort(new StatechatError('output.closed', message));
  });
}
