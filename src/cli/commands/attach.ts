import type { Command } from 'commander';
import { converse } from '../chat/conversation.js';
import type { Output } from '../output.js';

export default function attach(command: Command, out: Output): void {
  command
    .argument('<chat>', 'its name or id, or the start of either')
    .action((chat: string) => converse(chat, out));
}
