import type { Command } from 'commander';
import { fileOrChat } from '../file-or-chat.js';
import { wholeNumber } from '../option-values.js';
import type { Output } from '../output.js';
import { stopSignal } from '../stop-signal.js';
import { type TailFlags, tailFile } from '../tail/tail-file.js';

export default function tail(command: Command, out: Output): void {
  command
    .argument('<file|chat>', 'a Claude Code or Codex transcript, or the name or id of a chat')
    .option('-f, --follow', 'go on printing as it grows')
    .option(
      '-n, --lines <count>',
      "how many of the file's last lines; of a hosted chat, rows",
      wholeNumber,
    )
    .action((given: string, flags: TailFlags) => {
      const signal = stopSignal();
      return fileOrChat(given, {
        file: (path) => tailFile(path, flags, out, signal),
        chat: async (key) =>
          (await import('../tail/tail-chat.js')).tailChat(key, flags, out, signal),
      }).catch((error) => {
        throw signal.aborted ? signal.reason : error;
      });
    });
}
