import { type Command, Option } from 'commander';
import { addKeptChatFlags, type ChatFlags, choicesFrom } from '../chat/chat-flags.js';
import { converse } from '../chat/conversation.js';
import { atTerminal } from '../chat/keyboard.js';
import { withClient } from '../daemon/client.js';
import type { Output } from '../output.js';

interface Flags extends ChatFlags {
  attach?: true;
  detach?: true;
}

export default function newChat(command: Command, out: Output): void {
  addKeptChatFlags(command)
    .option('--attach', 'go on into the chat, as happens at a terminal')
    .addOption(new Option('-d, --detach', "only print the chat's name").conflicts('attach'))
    .action(async (flags: Flags) => {
      const watched = atTerminal() && process.stdout.isTTY && !out.json;
      const chat = await withClient({}, async (client) => {
        const tab = await client.newChat({ ...choicesFrom(flags), history: 0, visible: false });
        out.result(tab.view.detail, tab.view.heading?.name);
        return tab.view.chat;
      });
      if (chat && (flags.attach ?? (watched && !flags.detach))) await converse(chat, out);
    });
}
