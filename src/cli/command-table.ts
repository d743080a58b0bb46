import type { Command } from 'commander';
import type { Output } from './output.js';

/** The default export of a command's file: it adds the arguments, options and action. */
export type DefineCommand = (command: Command, out: Output) => void;

interface CommandEntry {
  summary: string;
  /** Only the command that is run gets loaded, so none pays for another's imports. */
  load(): Promise<{ default: DefineCommand }>;
}

/** Every verb, in the order that the help lists them. */
export const COMMANDS: Record<string, CommandEntry> = {};
