import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import type { Connection } from '../../actors/connection.js';
import { type WaitOptions, type WaitResult, waitForChats } from '../../host/list-client/index.js';
import { homeAt } from '../../io/home.js';
import { hasReason } from '../../model/errors.js';
import { WAIT_CONDITIONS, type WaitCondition } from '../../model/list/wire.js';
import { withConnection } from '../daemon/connection.js';
import { secondsAsMs } from '../option-values.js';
import { type Output, table } from '../output.js';
import { stopSignalWithin } from '../stop-signal.js';

interface Flags {
  until?: WaitCondition[];
  all?: true;
  timeout?: number;
}

function conditions(text: string, earlier: WaitCondition[] = []): WaitCondition[] {
  const given = text.split(',').map((word) => WAIT_CONDITIONS.find((it) => it === word.trim()));
  if (given.every((it) => it !== undefined)) return [...earlier, ...given];
  throw new InvalidArgumentError(`Choose from ${WAIT_CONDITIONS.join(', ')}.`);
}

/** A daemon that is stopped takes its socket with it, and only one that is killed leaves it. */
const daemonCrashed = (): boolean => existsSync(homeAt().socket);

/** A wait changes nothing, so it can be asked again of a daemon that has restarted. */
async function waitAcrossRestarts(
  connection: Connection,
  options: WaitOptions,
): Promise<WaitResult> {
  for (;;) {
    try {
      return await waitForChats(connection, options);
    } catch (error) {
      if (!hasReason(error, 'connection.lost')) throw error;
    }
  }
}

export default function wait(command: Command, out: Output): void {
  command
    .argument('[chats...]', 'the chats to wait for; without any, those that are busy now')
    .option(
      '--until <conditions>',
      `any of ${WAIT_CONDITIONS.join(', ')} (default: ready,permission)`,
      conditions,
    )
    .option('--all', 'wait for every chat, not just the first')
    .option('--timeout <seconds>', 'give up, and exit with 3', secondsAsMs)
    .action(async (sessions: string[], { until, all, timeout }: Flags) => {
      const signal = stopSignalWithin(timeout);
      const outcome = await withConnection(
        (connection) => waitAcrossRestarts(connection, { sessions, until, all, signal }),
        { signal, needsDaemon: daemonCrashed },
      );
      const rows = outcome.resolved.map((chat) => [
        chat.name,
        chat.missing ? 'deleted' : chat.matched.join(', '),
      ]);
      out.result(outcome, table(rows));
      if (outcome.sessions.length === 0) out.note('No chat is busy.');
    });
}
