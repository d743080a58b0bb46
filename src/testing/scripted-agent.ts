import type {
  ContentBlock,
  InitializeResponse,
  RequestPermissionResponse,
  SessionUpdate,
  StopReason,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import type { Channel } from '../io/channel.js';
import { Rpc, unknownMethod } from '../io/rpc.js';
import { textOf } from '../model/content.js';
import { invalidParams } from '../model/errors.js';
import { VERSION } from '../model/version.js';

/** One prompt, as the script that answers it sees it. */
export interface ScriptedTurn {
  sessionId: string;
  blocks: ContentBlock[];
  text: string;
  /** The session's `mode` and `model` (by default `auto` and `small`), and its `verbose` option. */
  settings: Readonly<ScriptedSettings>;
  /** Aborts on `session/cancel`. The turn goes on until the script returns. */
  signal: AbortSignal;
  say(text: string): void;
  think(text: string): void;
  update(update: SessionUpdate): void;
  /** Asks permission for a tool call. */
  ask(toolCall: ToolCallUpdate): Promise<'allowed' | 'denied' | 'cancelled'>;
  /** Resolves once the hub has taken all that was sent. */
  drained(): Promise<void>;
  /** Closes the agent's channel, as a crash would. */
  die(): void;
}

export interface ScriptedSettings {
  mode: string;
  model: string;
  verbose: boolean;
}

/** Answers a prompt. The turn ends when it returns, and fails if it throws. */
export type Script = (turn: ScriptedTurn) => unknown;

export interface ScriptedAgentOptions {
  name?: string;
  /** How the agent offers to restore a session. By default, `resume`. */
  restores?: 'resume' | 'load' | false;
  /** Runs before each request is served. Throw to fail the request; never resolve to hang it. */
  before?(method: string, params: unknown): unknown;
}

interface Params {
  sessionId: string;
  prompt: ContentBlock[];
  modeId: string;
  configId: 'model' | 'verbose';
  value: string | boolean;
}

const MODES = ['auto', 'ask', 'plan'];
const MODELS = ['small', 'large'];
const OPTIONS = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'deny', name: 'Deny', kind: 'reject_once' },
];

function offer({ mode, model, verbose }: ScriptedSettings) {
  const options = MODELS.map((value) => ({ value, name: value }));
  return {
    modes: { currentModeId: mode, availableModes: MODES.map((id) => ({ id, name: id })) },
    configOptions: [
      {
        id: 'model',
        name: 'Model',
        category: 'model',
        type: 'select',
        currentValue: model,
        options,
      },
      { id: 'verbose', name: 'Verbose', type: 'boolean', currentValue: verbose },
    ],
  };
}

function greeting({
  name = 'scripted',
  restores = 'resume',
}: ScriptedAgentOptions): InitializeResponse {
  return {
    protocolVersion: 1,
    agentInfo: { name, version: VERSION },
    agentCapabilities: {
      loadSession: restores === 'load',
      promptCapabilities: { image: true, embeddedContext: true },
      sessionCapabilities: restores === 'resume' ? { resume: {} } : {},
    },
  };
}

async function runTurn(
  rpc: Rpc,
  channel: Channel,
  script: Script,
  given: Pick<ScriptedTurn, 'sessionId' | 'blocks' | 'settings' | 'signal'>,
): Promise<{ stopReason: StopReason }> {
  const { sessionId, blocks, signal } = given;
  const update = (update: SessionUpdate): void =>
    rpc.notify('session/update', { sessionId, update });
  await script({
    ...given,
    text: textOf(blocks),
    update,
    say: (text) =>
      update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }),
    think: (text) =>
      update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text } }),
    async ask(toolCall) {
      const params = { sessionId, toolCall, options: OPTIONS };
      const { outcome } = (await rpc.request(
        'session/request_permission',
        params,
      )) as RequestPermissionResponse;
      if (outcome.outcome !== 'selected') return 'cancelled';
      return outcome.optionId === 'allow' ? 'allowed' : 'denied';
    },
    drained: () => channel.backlog.drained(),
    die: () => rpc.close(),
  });
  return { stopReason: signal.aborted ? 'cancelled' : 'end_turn' };
}

/**
 * An ACP agent whose turns a function plays. Give it to an engine as one of its `agents`. Like
 * some real agents, it forgets its settings whenever it is started.
 */
export function scriptedAgent(
  script: Script,
  options: ScriptedAgentOptions = {},
): (channel: Channel) => void {
  return (channel) => {
    const settings: ScriptedSettings = { mode: 'auto', model: 'small', verbose: false };
    let turn = new AbortController();

    const serve = (method: string, params: Params, signal: AbortSignal): unknown => {
      switch (method) {
        case 'initialize':
          return greeting(options);
        case 'session/new':
          return { sessionId: crypto.randomUUID(), ...offer(settings) };
        case 'session/load':
        case 'session/resume':
          return offer(settings);
        case 'session/set_mode':
          settings.mode = params.modeId;
          return {};
        case 'session/set_config_option':
          if (params.configId === 'model' && !MODELS.includes(String(params.value))) {
            throw invalidParams(
              'params.invalid',
              `No such model. The models are ${MODELS.join(', ')}.`,
            );
          }
          Object.assign(settings, { [params.configId]: params.value });
          return { configOptions: offer(settings).configOptions };
        case 'session/prompt':
          return runTurn(rpc, channel, script, {
            sessionId: params.sessionId,
            blocks: params.prompt,
            settings,
            signal,
          });
        default:
          throw unknownMethod(method);
      }
    };

    const rpc: Rpc = new Rpc(channel, {
      async request(method, params) {
        if (method === 'session/prompt') turn = new AbortController();
        const { signal } = turn;
        await options.before?.(method, params);
        return serve(method, params as Params, signal);
      },
      notification: (method) => method === 'session/cancel' && turn.abort(),
      closed: () => turn.abort(),
    });
  };
}
