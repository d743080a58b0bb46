import { type Command, Option } from 'commander';
import { listChats } from '../../host/list-client/index.js';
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

export default function ls(command: Command, out: Output): void {
  command
    .addOption(new Option('--status <status>', 'only chats in this status').choices(CHAT_STATUSES))
    .addOption(new Option('--host <name>', "only this host's chats").conflicts('local'))
    .option('--local', "leave out other hosts' chats")
    .option('-n, --limit <count>', 'only the most recent', positiveNumber)
    .option('--tools', 'with --json, include the tools that a host lists for its chats')
    .action(async ({ status, host, local, limit, tools }: Flags) => {
      const filter = { status, peer: host, localOnly: local, limit, withTools: tools };
      const sessions = await withConnection((connection) =>
        listChats(connection, cliRuntime, filter),
      );
      if (out.json) return out.result({ sessions });
      if (sessions.length === 0) return out.note('No chats. `statechat new` starts one.');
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
