import type { Command } from 'commander';
import { promptText } from '../chat/prompt-text.js';
import { addTurnFlags, Turn, type TurnFlags } from '../chat/turn.js';
import { withClient } from '../daemon/client.js';
import type { Output } from '../output.js';
import { stopSignalWithin } from '../stop-signal.js';

export default function send(command: Command, out: Output): void {
  addTurnFlags(command)
    .argument('<chat>', 'its name or id, or the start of either')
    .argument('<text...>', 'the prompt, or - for standard input')
    .option('--no-wait', "print the prompt's id once it is stored, and do not wait for the reply")
    .option('--prompt-id <id>', 'run at most once: a repeat gets the first outcome')
    .action(async (chat: string, words: string[], flags: TurnFlags & { wait: boolean }) => {
      const text = await promptText(words);
      const signal = stopSignalWithin(flags.timeout);
      const turn = new Turn(out, flags, signal);
      await withClient({ signal }, (client) =>
        flags.wait
          ? turn.run(client.openTab(chat, turn.tabOptions), text)
          : turn.queue(client.openTab(chat, { history: 0, visible: false }), text),
      );
    });
}
