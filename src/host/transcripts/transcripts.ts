import { homedir } from 'node:os';
import type { Runtime } from '../../actors/runtime.js';
import { ArtifactBuilds } from '../../actors/transcript/artifact-builds.js';
import { homeAt } from '../../io/home.js';
import type { FileAccess } from '../../io/transcript/access.js';
import { type AgentHomes, defaultAgentHomes } from '../../io/transcript/agent-homes.js';
import { readArtifact, refusal } from '../../io/transcript/artifact-file.js';
import { disk } from '../../io/transcript/disk.js';
import { splitDetail } from '../../model/hosted-chat.js';
import { parseParams } from '../../model/params.js';
import type { ChatSummary } from '../../model/summary.js';
import { absolutePath } from '../../model/transcript/paths.js';
import { TRANSCRIPT_PARAMS } from '../../model/transcript/wire.js';
import type { HostedChats } from '../hosted/hosted-chats.js';
import type { Caller, Chat, ChatSource, MethodTable } from '../hub/source.js';
import { type Inheritance, inheritedChat, planAdoption } from './adoption.js';
import { Catalogue } from './catalogue.js';
import { artifactsOf } from './chat-artifacts.js';
import { type Discover, discoverIn } from './discover.js';
import { Tailers } from './tailers.js';
import { TranscriptChats } from './transcript-chats.js';

/**
 * Which transcripts to serve: none, those under `CLAUDE_CONFIG_DIR` and `CODEX_HOME` or their
 * defaults, those in the given homes, or a simulation's.
 */
export type TranscriptsSetting = boolean | AgentHomes | { files: FileAccess; discover: Discover };

export interface TranscriptsOptions {
  runtime: Runtime;
  hosted: HostedChats;
  resolve(key: string): Promise<Chat>;
  /** The hub's own home, if it has one. Nothing in it is served. */
  home: string | undefined;
  setting: TranscriptsSetting | undefined;
}

export interface Transcripts {
  source: ChatSource;
  methods: MethodTable;
  inheritedChat(origin: Inheritance): Pick<Chat, 'read' | 'call'>;
}

/** Transcripts as a source of chats, their adoption, and the artifacts of any chat. */
export function createTranscripts({
  runtime,
  hosted,
  resolve,
  home,
  setting,
}: TranscriptsOptions): Transcripts {
  const given = setting === true ? defaultAgentHomes() : setting || {};
  const { files, discover } =
    'files' in given ? given : { files: disk, discover: discoverIn(given, runtime) };
  const closing = new AbortController();
  const catalogue = new Catalogue(discover, hosted, closing.signal);
  const source = new TranscriptChats(catalogue, new Tailers(runtime, files), hosted, closing);
  const parts = { files, catalogue, builds: new ArtifactBuilds(runtime) };
  const forbidden = [homeAt().dir, ...(home ? [home] : [])];

  type Params<M extends keyof typeof TRANSCRIPT_PARAMS> = ReturnType<
    typeof parseParams<(typeof TRANSCRIPT_PARAMS)[M]>
  >;

  /** A peer answers for its own chats and files. */
  function method<M extends keyof typeof TRANSCRIPT_PARAMS>(
    name: M,
    serve: (chat: Chat, params: Params<M>, signal: AbortSignal, caller: Caller) => Promise<unknown>,
  ): MethodTable {
    return {
      async [name](given: unknown, caller: Caller, signal: AbortSignal) {
        const params = parseParams(TRANSCRIPT_PARAMS[name], given);
        const chat = await resolve(params.sessionId);
        return chat.ref.peer
          ? chat.call(name, given, caller, signal)
          : serve(chat, params, signal, caller);
      },
    };
  }

  async function adopt(chat: Chat, force: boolean, signal: AbortSignal): Promise<ChatSummary> {
    const { summary } = splitDetail(await chat.detail(signal));
    if (summary._meta?.statechat?.source !== 'transcript') return summary;
    const plan = await planAdoption(parts, summary, force, signal);
    // Another request may have adopted it while this one read the file.
    const owner = hosted.ownerOf(summary.sessionId);
    if (owner) return hosted.summary(owner);
    const isNameTaken = hosted.find(summary.name, 'exact').length > 0;
    const sessionId = hosted.create(isNameTaken ? { ...plan, name: null } : plan);
    source.handOver(sessionId);
    return hosted.summary(sessionId);
  }

  const methods: MethodTable = {
    ...method('_statechat/adopt', (chat, { force }, signal) => adopt(chat, force ?? false, signal)),

    ...method('_statechat/artifacts', async (chat, _params, signal) =>
      artifactsOf(parts, chat, await chat.detail(signal), signal),
    ),

    ...method('_statechat/artifact_read', async (chat, params, signal, caller) => {
      const detail = await chat.detail(signal);
      const { artifacts } = await artifactsOf(parts, chat, detail, signal);
      const path = absolutePath(params.path, { cwd: undefined, home: homedir() });
      if (!path || !artifacts.some((it) => it.readable && it.path === path)) {
        throw refusal(
          params.path,
          'no completed tool call of this chat named it, and nobody attached it',
        );
      }
      return caller.bulky(() => readArtifact(path, { cwd: detail.cwd, forbidden }, params));
    }),
  };

  return { source, methods, inheritedChat: (origin) => inheritedChat(parts, origin) };
}
