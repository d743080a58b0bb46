import { type Command, InvalidArgumentError, Option } from 'commander';
import { split } from 'shlex';
import { createEngine } from '../../host/engine.js';
import { readConfig } from '../../io/config-file.js';
import { homeAt } from '../../io/home.js';
import { messageOf } from '../../model/errors.js';
import { addAgentFlags, addFolderFlag, type ChatFlags, choicesFrom } from '../chat/chat-flags.js';
import { promptText } from '../chat/prompt-text.js';
import { addTimeoutFlag, Turn } from '../chat/turn.js';
import { cliRuntime } from '../daemon/connection.js';
import type { Output } from '../output.js';
import { stopSignalWithin } from '../stop-signal.js';

/** The name of the harness that `--agent` describes. */
const GIVEN_AGENT = '--agent';

interface Flags extends ChatFlags {
  agent?: string[];
  timeout?: number;
}

/** Splits as a shell does, but expands nothing. */
function commandLine(text: string): string[] {
  try {
    const argv = split(text);
    if (!argv[0]) throw new Error('It is empty');
    return argv;
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}. Give a command, such as "bot --acp".`);
  }
}

export default function exec(command: Command, out: Output): void {
  const agentFlag = new Option('--agent <command>', 'run this ACP agent, rather than a harness');
  addTimeoutFlag(addFolderFlag(addAgentFlags(command)))
    .addOption(agentFlag.argParser(commandLine).conflicts('harness'))
    .argument('<text...>', 'the prompt, or - for standard input')
    .action(async (words: string[], flags: Flags) => {
      const text = await promptText(words);
      const signal = stopSignalWithin(flags.timeout);
      const turn = new Turn(out, { onPermission: 'deny' }, signal);
      // Only what concerns agents: one prompt is no reason to dial peers.
      const { harnesses, defaultHarness, permissionPolicy } = readConfig(homeAt().config);
      if (flags.agent) harnesses[GIVEN_AGENT] = { argv: flags.agent };
      const config = {
        harnesses,
        permissionPolicy,
        defaultHarness: flags.agent ? GIVEN_AGENT : defaultHarness,
      };
      const engine = await createEngine({ config, onError: cliRuntime.onError });
      try {
        const tab = await engine.client.newChat({
          ...choicesFrom(flags),
          ...turn.tabOptions,
          signal,
        });
        await turn.run(tab, text);
      } finally {
        await engine.close();
      }
    });
}
