import type { Command } from 'commander';
import { replyOf } from '../../model/reply.js';
import type { Row } from '../../model/row.js';
import { pastRows } from '../chat/past-rows.js';
import type { Output } from '../output.js';

const isPrompt = (row: Row): boolean => row.role === 'user';

export default function last(command: Command, out: Output): void {
  command
    .argument('<chat>', 'its name or id, or the start of either')
    .action(async (chat: string) => {
      const rows = await pastRows(chat, (loaded) => loaded.some(isPrompt));
      const promptAt = rows.findLastIndex(isPrompt);
      const turn = rows.slice(promptAt + 1);
      const reply = replyOf(turn);
      const notices = turn.filter(({ kind }) => kind === 'status').map(({ text }) => text);
      out.result({ prompt: rows[promptAt]?.text ?? null, reply, notices }, reply);
      for (const notice of notices) out.note(`! ${notice}`, 'yellow');
      if (turn.length === 0) out.note('There is no reply yet.');
    });
}
