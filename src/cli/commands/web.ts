import type { Command } from 'commander';
import open from 'open';
import { LINK_CODE_MS } from '../../model/site/limits.js';
import type {} from '../../model/site/wire.js';
import { chatKey } from '../../model/summary.js';
import { withConnection } from '../daemon/connection.js';
import type { Output } from '../output.js';

export default function web(command: Command, out: Output): void {
  command
    .argument('[name]', 'the chat to show first')
    .option('--inspector', 'show the inspector first')
    .option('--no-open', 'only print the link')
    .action(async (name: string | undefined, options: { inspector?: true; open: boolean }) => {
      const link = await withConnection(async (connection) => {
        const found = name
          ? await connection.request('_acpmux/info', { sessionId: name })
          : undefined;
        const where = { chat: found && chatKey(found), inspector: options.inspector };
        return connection.request('_statechat/link', where);
      });
      out.result(link, link.url);
      out.note(`The link signs in one browser, within ${LINK_CODE_MS / 60_000} minutes.`);
      if (!options.open) return;
      await open(link.url).catch(() =>
        out.note('No browser could be started. Open the link yourself.'),
      );
    });
}
