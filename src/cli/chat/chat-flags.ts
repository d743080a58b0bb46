import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { POLICIES, type Policy } from '../../model/policy.js';

/** The flags that say what chat to make. A command takes those that make sense for it. */
export interface ChatFlags {
  harness?: string;
  policy?: Policy;
  name?: string;
  cwd?: string;
  host?: string;
}

export interface ChatChoices {
  harness: string | undefined;
  model: string | undefined;
  policy: Policy | undefined;
  name: string | undefined;
  cwd: string | undefined;
  peer: string | undefined;
}

export function addAgentFlags(command: Command): Command {
  return command
    .option('-m, --harness <harness[/model]>', 'the agent, such as claude, codex/gpt-5.5 or demo')
    .addOption(
      new Option('--policy <policy>', 'who answers permission requests').choices(POLICIES),
    );
}

export function addFolderFlag(command: Command): Command {
  return command.option('--cwd <folder>', 'where the agent works (default: here)');
}

/** For a chat that the daemon keeps. */
export function addKeptChatFlags(command: Command): Command {
  return addFolderFlag(addAgentFlags(command))
    .option('-n, --name <name>', "the chat's name")
    .option('--host <name>', 'make the chat on another host');
}

export function choicesFrom({ harness: given, policy, name, cwd, host }: ChatFlags): ChatChoices {
  // A model's own name may hold slashes.
  const [harness, ...model] = given?.split('/') ?? [];
  return {
    harness,
    model: model.join('/') || undefined,
    policy,
    name,
    // This machine's folders mean nothing on another.
    cwd: host ? cwd : resolve(cwd ?? '.'),
    peer: host,
  };
}
