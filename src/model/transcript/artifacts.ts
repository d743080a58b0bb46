import type { PermissionOption } from '@agentclientprotocol/sdk';
import { objectOf, stringOf } from '../fold/loose.js';
import { type Step, stepOf } from '../fold/step.js';
import type { ToolChange } from '../fold/tool-change.js';
import type { ChatRecord } from '../record.js';
import { MAX_ARTIFACTS } from './limits.js';
import { absolutePath, isAmbiguous, type Places, pathsIn, startingFrom } from './paths.js';

export type { Places };

/** From the weakest claim to the strongest. */
const PROVENANCES = ['referenced', 'attached', 'created'] as const;
const PATH_FIELDS = ['file_path', 'filePath', 'notebook_path', 'path'];

/** A file that a chat created or changed, attached, or referred to. */
export interface Artifact {
  path: string;
  provenance: (typeof PROVENANCES)[number];
  /** Whether the chat vouches for it: a completed tool call named it, or a person attached it. */
  readable: boolean;
  /** The wire seq of the last record that named it. */
  position: number;
}

export interface ArtifactIndex {
  /** Newest first. */
  artifacts: Artifact[];
  /** Whether the chat is longer than the index's window, or names more files than it holds. */
  partial: boolean;
}

/** The little of a record that bears on artifacts, so that a long window need not be held. */
type Clue = { position: number } & (
  | { type: 'mentioned' | 'attached'; paths: string[] }
  | {
      type: 'tool';
      id: string;
      isCall: boolean;
      paths: string[];
      edits: boolean;
      outcome?: 'proven' | 'failed';
    }
  | { type: 'asked'; id: string; permissionId: string; allowing: unknown[] }
  | { type: 'answered'; permissionId: string; optionId: unknown }
  | { type: 'moved'; cwd: string }
  | { type: 'ended' }
);

/** Gathers a chat's clues from its end backwards, holding no more mentions than an index can list. */
export class ArtifactScan {
  /** Newest first. */
  readonly #clues: Clue[] = [];
  readonly #mentioned = new Set<string>();

  /** Takes the records, oldest first, that come just before those it has had. */
  prepend(records: readonly ChatRecord[]): void {
    for (const clue of records.flatMap(cluesOf).reverse()) {
      if (clue.type === 'mentioned') {
        clue.paths = clue.paths.filter((path) => this.#admits(path));
        if (clue.paths.length === 0) continue;
      }
      this.#clues.push(clue);
    }
  }

  /** `hasOlder` says that the scan stopped short of the chat's start. */
  index(places: Places, hasOlder: boolean): ArtifactIndex {
    const partial = hasOlder || this.#mentioned.size > MAX_ARTIFACTS;
    return indexOf(this.#clues.toReversed(), places, partial);
  }

  /** Only a path's newest mention tells anything. One too many shows that the index is partial. */
  #admits(path: string): boolean {
    if (this.#mentioned.size > MAX_ARTIFACTS || this.#mentioned.has(path)) return false;
    this.#mentioned.add(path);
    return true;
  }
}

function cluesOf(record: ChatRecord): Clue[] {
  const step = stepOf(record);
  if (!step) return [];
  const { effect, position } = step;
  const named = (type: 'mentioned' | 'attached', paths: string[]): Clue[] =>
    paths.length > 0 ? [{ type, paths, position }] : [];
  switch (effect.type) {
    case 'link': {
      const { cwd, attached } = objectOf(record.msg);
      if (typeof cwd === 'string') return [{ type: 'moved', cwd, position }];
      return named('attached', present([stringOf(attached)]));
    }
    case 'prompt':
    case 'chunk': {
      const uris = present((effect.speech.attachments ?? []).map(({ uri }) => stringOf(uri)));
      // Only the hub's and the transcript's own records are a person's; an agent can send any chunk.
      const linked = named(effect.type === 'prompt' ? 'attached' : 'mentioned', uris);
      return [...named('mentioned', pathsIn(effect.speech.text)), ...linked];
    }
    case 'tool': {
      const { toolCallId: id, isCall, change } = effect;
      const edits = change.toolKind === 'edit' || change.diffs !== undefined;
      const outcome = outcomeOf(change, step);
      const texts = [change.output, ...Object.values(objectOf(change.input)), change.input].flat();
      const { paths, unplaced } = structuredPaths(change);
      const mentions = texts.flatMap((text) => pathsIn(stringOf(text) ?? ''));
      return [
        { type: 'tool', id, isCall, paths, edits, outcome, position },
        ...named('mentioned', [...unplaced, ...mentions]),
      ];
    }
    case 'ask': {
      const { toolCallId: id, permissionId, options, answer } = effect;
      const asked: Clue = {
        type: 'asked',
        id,
        permissionId,
        allowing: allowing(options),
        position,
      };
      return answer ? [asked, { type: 'answered', permissionId, ...answer, position }] : [asked];
    }
    case 'answer':
      return [{ ...effect, type: 'answered', position }];
    case 'end':
      return [{ type: 'ended', position }];
    default:
      return [];
  }
}

function present(values: (string | undefined)[]): string[] {
  return values.filter((value) => value !== undefined);
}

function allowing(options: PermissionOption[]): unknown[] {
  return options
    .filter(({ kind }) => /^allow/.test(stringOf(kind) ?? ''))
    .map(({ optionId }) => optionId);
}

function outcomeOf({ status }: ToolChange, { hints }: Step): 'proven' | 'failed' | undefined {
  if (status === 'failed') return status;
  return status === 'completed' && !hints?.presumed ? 'proven' : undefined;
}

/** Where a call says that it went, or else what it was given. A relative input may not even be local. */
function structuredPaths(change: ToolChange): { paths: string[]; unplaced: string[] } {
  const { locations = [], diffs = [], input } = change;
  const located = [...locations, ...diffs].map(({ path }) => path);
  if (located.length > 0) return { paths: located, unplaced: [] };
  const given = present(PATH_FIELDS.map((field) => stringOf(objectOf(input)[field])));
  return {
    paths: given.filter((path) => path.startsWith('/')),
    unplaced: given.filter((path) => !path.startsWith('/')),
  };
}

interface Call {
  paths: Set<string>;
  edits: boolean;
  outcome?: 'proven' | 'failed';
  /** The permissions that it asked for and was not given, whatever the agent then reported. */
  withheld: Set<string>;
  position: number;
}

/** Weighs a chat's clues, oldest first. */
function indexOf(clues: Iterable<Clue>, places: Places, partial: boolean): ArtifactIndex {
  const found = new Map<string, Artifact>();
  const note = (name: string, claim: Omit<Artifact, 'path'>): void => {
    const path = absolutePath(name, places);
    if (!path) return;
    const known = found.get(path) ?? claim;
    const stronger = PROVENANCES.indexOf(claim.provenance) > PROVENANCES.indexOf(known.provenance);
    found.set(path, {
      path,
      provenance: (stronger ? claim : known).provenance,
      readable: known.readable || claim.readable,
      position: Math.max(known.position, claim.position),
    });
  };
  for (const { paths, edits, outcome, withheld, position } of callsIn(clues, note)) {
    for (const path of paths) {
      const readable = outcome === 'proven' && withheld.size === 0 && !isAmbiguous(path);
      note(path, { provenance: readable && edits ? 'created' : 'referenced', readable, position });
    }
  }
  // Mentions are the first to go, so that a long listing in some output cannot crowd out real work.
  const kept = [...found.values()]
    .sort((a, b) => Number(b.readable) - Number(a.readable) || b.position - a.position)
    .slice(0, MAX_ARTIFACTS);
  const artifacts = kept.sort((a, b) => b.position - a.position);
  return { artifacts, partial: partial || found.size > MAX_ARTIFACTS };
}

function callsIn(
  clues: Iterable<Clue>,
  note: (name: string, claim: Omit<Artifact, 'path'>) => void,
): Call[] {
  const calls: Call[] = [];
  const open = new Map<string, Call>();
  const asks = new Map<string, { call: Call; allowing: unknown[] }>();
  let turnCwd: string | undefined;
  const begin = (id: string, position: number): Call => {
    // An agent may ask for a call before it announces it, or announce it twice.
    const earlier = open.get(id);
    const withheld = earlier && !earlier.outcome ? earlier.withheld : new Set<string>();
    const call: Call = { paths: new Set(), edits: false, withheld, position };
    calls.push(call);
    open.set(id, call);
    return call;
  };
  for (const clue of clues) {
    const { position } = clue;
    if (clue.type === 'tool') {
      // An id may be used again, and one call's success must not vouch for another's paths.
      const call = (!clue.isCall && open.get(clue.id)) || begin(clue.id, position);
      for (const path of clue.paths) call.paths.add(startingFrom(turnCwd, path));
      call.edits ||= clue.edits;
      call.outcome = call.outcome === 'failed' ? call.outcome : (clue.outcome ?? call.outcome);
      call.position = position;
    } else if (clue.type === 'asked') {
      const known = open.get(clue.id);
      const call = known && !known.outcome ? known : begin(clue.id, position);
      call.withheld.add(clue.permissionId);
      asks.set(clue.permissionId, { call, allowing: clue.allowing });
    } else if (clue.type === 'answered') {
      const ask = asks.get(clue.permissionId);
      if (ask?.allowing.includes(clue.optionId)) ask.call.withheld.delete(clue.permissionId);
    } else if (clue.type === 'moved') {
      turnCwd = clue.cwd;
    } else if (clue.type === 'ended') {
      turnCwd = undefined;
      // A call that was denied stays so, in whichever turn the agent reports on it.
      for (const [id, call] of open) {
        if (call.withheld.size > 0) call.outcome = 'failed';
        else open.delete(id);
      }
    } else {
      const readable = clue.type === 'attached';
      const provenance = readable ? 'attached' : 'referenced';
      for (const path of clue.paths) note(path, { provenance, readable, position });
    }
  }
  return calls;
}
