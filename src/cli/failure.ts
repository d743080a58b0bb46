import { CommanderError } from 'commander';
import { ErrorCode, hasReason, invalidParams, messageOf, StatechatError } from '../model/errors.js';
import type { Output } from './output.js';
import { safeJson } from './terminal-text.js';

/** acpmux's exit codes. */
export const ExitCode = {
  ok: 0,
  failed: 1,
  usage: 2,
  timeout: 3,
  unknownChat: 4,
  denied: 5,
  interrupted: 130,
} as const;

const EXIT_OF_REASON: Record<string, number> = {
  timeout: ExitCode.timeout,
  'session.not_found': ExitCode.unknownChat,
  'permission.denied': ExitCode.denied,
  interrupted: ExitCode.interrupted,
};

/** Failures after which the same command may well succeed. */
const RETRYABLE = /^(timeout|connection\.|peer_)/;

/** A mistake in what was typed, which exits with 2. */
export function usageError(message: string): StatechatError {
  return new StatechatError('usage', message, { code: ErrorCode.invalidParams });
}

/** Prints why a command failed, and gives its exit code. */
export function reportFailure(error: unknown, out: Output): number {
  if (hasReason(error, 'output.closed')) return process.exitCode ? ExitCode.failed : ExitCode.ok;
  // Commander also throws after it has printed the help or the version.
  if (error instanceof CommanderError && /^commander\.(help|version)/.test(error.code)) {
    return error.exitCode === 0 ? ExitCode.ok : ExitCode.usage;
  }
  const { reason, message, code, data } = asStatechatError(error);
  const exit =
    EXIT_OF_REASON[reason] ?? (code === ErrorCode.invalidParams ? ExitCode.usage : ExitCode.failed);
  if (out.json) {
    const { sessionId = null, promptId } = data;
    const retryable = RETRYABLE.test(reason);
    const report = { code: exit, detail: reason, message, sessionId, promptId, retryable };
    out.stderr.line(safeJson({ error: report }));
  } else {
    out.stdout.endLine();
    out.stderr.line(`statechat: ${message}`, 'red');
  }
  return exit;
}

function asStatechatError(error: unknown): StatechatError {
  // By its message, which is all that is left of an error that a worker thread met.
  if (/^ENOENT.*uv_cwd$/.test(messageOf(error))) {
    const message = 'The current folder has been deleted. Change to one that exists, with `cd`.';
    return invalidParams('cwd.missing', message);
  }
  if (error instanceof StatechatError) return error;
  if (error instanceof CommanderError) {
    const ifText =
      error.code === 'commander.unknownOption' ? 'If it is text, put -- before it. ' : '';
    return usageError(
      `${error.message.replace(/^error: /, '')}\n${ifText}Add --help to see the usage.`,
    );
  }
  return new StatechatError('internal', messageOf(error));
}
