import type { Command } from 'commander';
import { streamChannel } from '../../io/stream-channel.js';
import { AcpBridge } from '../acp/bridge.js';
import { addAgentFlags, type ChatFlags, choicesFrom } from '../chat/chat-flags.js';
import { withClient } from '../daemon/client.js';

export default function acp(command: Command): void {
  addAgentFlags(command).action(async (flags: ChatFlags) => {
    let bridge: AcpBridge | undefined;
    await withClient({ needsDaemon: () => bridge?.isServing === true }, (client) => {
      bridge = new AcpBridge(
        client,
        streamChannel(process.stdin, process.stdout),
        choicesFrom(flags),
      );
      return bridge.closed;
    });
  });
}
