import { type Command, Option } from 'commander';
import type { Connection } from '../../actors/connection.js';
import { listChats } from '../../host/list-client/index.js';
import { unknownPeer } from '../../model/fleet/errors.js';
import type { ChatStatus } from '../../model/summary.js';
import { CHAT_STATUSES } from '../../model/summary.js';
import { cliRuntime, withConnection } from '../daemon/connection.js';
import { age, statusOf } from '../format.js';
import { positiveNumber } from '../option-values.js';
import { type Output, table } from '../output.js';
import { safeLine } from '../terminal-text.js';

const ABOUT_CHARS = 50;

interface Flags {
  status?: ChatStatus;
  host?: string;
  local?: true;
  limit?: number;
  tools?: true;
}

async function checkHost(connection: Connection, host: string): Promise<void> {
  const { peers } = await connection.request('_acpmux/peers', {});
  if (!peers.some(({ name }) => name === host)) throw unknownPeer(host);
}

function noneMatch({ status, host, local }: Flags): string {
  if (!status && !host && !local) return 'No chats. `statechat new` starts one.';
  const where = host ? ` on ${host}` : local ? ' on this host' : '';
  return status ? `No chat${where} is ${status}.` : `No chats${where}.`;
}

export default function ls(command: Command, out: Output): void {
  command
    .addOption(new Option('--status <status>', 'only chats in this status').choices(CHAT_STATUSES))
    .addOption(new Option('--host <name>', "only this host's chats").conflicts('local'))
    .option('--local', "leave out other hosts' chats")
    .option('-n, --limit <count>', 'only the most recent', positiveNumber)
    .option('--tools', 'with --json, include the tools that a host lists for its chats')
    .action(async (flags: Flags) => {
      const { status, host, local, limit, tools } = flags;
      const filter = { status, peer: host, localOnly: local, limit, withTools: tools };
      const sessions = await withConnection(async (connection) => {
        const chats = await listChats(connection, cliRuntime, filter);
        // Asked afterwards, since a list waits for the hosts of a fleet to be found.
        if (host && chats.length === 0) await checkHost(connection, host);
        return chats;
      });
      if (out.json) return out.result({ sessions });
      if (sessions.length === 0) return out.note(noneMatch(flags));
      const rows = sessions.map((chat) => [
        chat.name,
        statusOf(chat),
        chat.harness,
        age(chat.updatedAt),
        safeLine(chat.title ?? chat.lastPrompt ?? '', ABOUT_CHARS),
      ]);
      out.stdout.line(table([['NAME', 'STATUS', 'HARNESS', 'AGE', 'ABOUT'], ...rows]));
    });
}
