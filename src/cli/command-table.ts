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
export const COMMANDS: Record<string, CommandEntry> = {
  new: {
    summary: 'start a chat',
    load: () => import('./commands/new.js'),
  },
  send: {
    summary: 'send a prompt to a chat, and print the reply',
    load: () => import('./commands/send.js'),
  },
  run: {
    summary: 'start a chat, send one prompt, and keep the chat',
    load: () => import('./commands/run.js'),
  },
  exec: {
    summary: 'run one prompt, with no daemon and nothing kept',
    load: () => import('./commands/exec.js'),
  },
  attach: {
    summary: 'join a chat: watch it, type prompts, answer requests',
    load: () => import('./commands/attach.js'),
  },
  ls: {
    summary: 'list chats, newest first',
    load: () => import('./commands/ls.js'),
  },
  wait: {
    summary: 'wait until a chat is ready or needs permission',
    load: () => import('./commands/wait.js'),
  },
  pending: {
    summary: 'list the permission requests that wait for an answer',
    load: () => import('./commands/pending.js'),
  },
  last: {
    summary: "print a chat's latest reply",
    load: () => import('./commands/last.js'),
  },
  history: {
    summary: 'print what was said and done in a chat',
    load: () => import('./commands/history.js'),
  },
  session: {
    summary: 'inspect, answer, configure or delete a chat',
    load: () => import('./commands/session.js'),
  },
  tail: {
    summary: 'print or follow the end of a transcript or a chat',
    load: () => import('./commands/tail.js'),
  },
  artifacts: {
    summary: 'list the files that a chat created, attached or referred to',
    load: () => import('./commands/artifacts.js'),
  },
  web: {
    summary: 'open the page: chats, and the inspector',
    load: () => import('./commands/web.js'),
  },
  host: {
    summary: 'add, list or remove the other hosts of a fleet',
    load: () => import('./commands/host.js'),
  },
  daemon: {
    summary: 'run, start, inspect or stop the daemon',
    load: () => import('./commands/daemon.js'),
  },
  doctor: {
    summary: 'check each agent, and say how to fix what is wrong',
    load: () => import('./commands/doctor.js'),
  },
  acp: {
    summary: 'be an ACP agent on stdio, backed by the daemon',
    load: () => import('./commands/acp.js'),
  },
  trace: {
    summary: "save the daemon's flight recorder, which holds no chat text",
    load: () => import('./commands/trace.js'),
  },
  replay: {
    summary: "replay a saved trace on today's machines",
    load: () => import('./commands/replay.js'),
  },
};
