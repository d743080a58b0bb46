import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import type { FolderRules } from './folder-watch.js';

/** The folders in which the agents keep their own files. One that is not given is not searched. */
export interface AgentHomes {
  claude?: string;
  codex?: string;
}

/** Where the agents that this process would start keep their files. */
export function defaultAgentHomes(env = process.env): Required<AgentHomes> {
  return {
    claude: env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'),
    codex: env.CODEX_HOME || join(homedir(), '.codex'),
  };
}

/** Deep enough for a workflow's subagents, and a bound on any loop of links. */
const MAX_DEPTH = 6;
const TRANSCRIPT = /\.jsonl(\.zst)?$/;
const WITHOUT_TRANSCRIPTS = /[\\/](tool-results|memory)$|\.(json|txt|md)$/;

/** Where to look within one agent's home, which need not exist yet. */
export interface Search extends Omit<FolderRules, 'onFile'> {
  /** The nearest folder above the home that does exist. */
  top: string;
}

export function searchesOf({ claude, codex }: AgentHomes): Search[] {
  return [
    ...(claude ? [searchOf(resolve(claude), ['projects'], [])] : []),
    ...(codex
      ? [searchOf(resolve(codex), ['sessions', 'archived_sessions'], [threadIndexOf(codex)])]
      : []),
  ];
}

/** The file in which Codex keeps the names of its threads. */
export function threadIndexOf(codexHome: string): string {
  return resolve(codexHome, 'session_index.jsonl');
}

function searchOf(home: string, folders: string[], files: string[]): Search {
  const roots = folders.map((name) => join(home, name) + sep);
  const rootOf = (path: string): string | undefined => roots.find((root) => path.startsWith(root));
  let top = dirname(home);
  while (!existsSync(top)) top = dirname(top);
  return {
    top,
    reports: (path) =>
      files.includes(path) || (TRANSCRIPT.test(path) && rootOf(path) !== undefined),
    enters(path) {
      const root = rootOf(path);
      if (!root) return roots.some((it) => it.startsWith(path + sep));
      return (
        path.slice(root.length).split(sep).length <= MAX_DEPTH && !WITHOUT_TRANSCRIPTS.test(path)
      );
    },
  };
}
