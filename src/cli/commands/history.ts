import type { Command } from 'commander';
import { pastRows } from '../chat/past-rows.js';
import { positiveNumber } from '../option-values.js';
import type { Output } from '../output.js';
import { RowPrinter } from '../row-printer.js';

export default function history(command: Command, out: Output): void {
  command
    .argument('<chat>', 'its name or id, or the start of either')
    .option('-n, --limit <rows>', 'how many rows', positiveNumber, 200)
    .option('--all', 'every row')
    .action(async (chat: string, { limit, all }: { limit: number; all?: true }) => {
      // The first row that is loaded may begin in an earlier page, so one more is read.
      const rows = await pastRows(chat, (loaded) => !all && loaded.length > limit);
      if (!all && rows.length > limit) out.note(`The last ${limit} rows; --all prints every one.`);
      const printer = new RowPrinter(out);
      printer.print(all ? rows : rows.slice(-limit));
      printer.endLine();
    });
}
