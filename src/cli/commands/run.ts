import type { Command } from 'commander';
import { addKeptChatFlags, type ChatFlags, choicesFrom } from '../chat/chat-flags.js';
import { promptText } from '../chat/prompt-text.js';
import { addTurnFlags, Turn, type TurnFlags } from '../chat/turn.js';
import { withClient } from '../daemon/client.js';
import type { Output } from '../output.js';
import { stopSignalWithin } from '../stop-signal.js';

export default function run(command: Command, out: Output): void {
  addTurnFlags(addKeptChatFlags(command))
    .argument('<text...>', 'the prompt, or - for standard input')
    .action(async (words: string[], flags: ChatFlags & TurnFlags) => {
      const text = await promptText(words);
      const signal = stopSignalWithin(flags.timeout);
      const turn = new Turn(out, flags, signal);
      await withClient({ signal }, async (client) => {
        const tab = await client.newChat({ ...choicesFrom(flags), ...turn.tabOptions, signal });
        out.note(`Started ${tab.view.heading?.name}.`);
        await turn.run(tab, text);
      });
    });
}
