import { setTimeout as pause } from 'node:timers/promises';
import { streamChannel } from '../io/stream-channel.js';
import { head } from '../model/text.js';
import { type ScriptedTurn, scriptedAgent } from '../testing/scripted-agent.js';

/** Slow enough to see that a reply streams. */
const WORD_MS = 12;
const QUOTED_CHARS = 300;

async function stream(
  text: string,
  send: (word: string) => void,
  signal: AbortSignal,
): Promise<void> {
  for (const word of text.split(/(?<= )/)) {
    if (signal.aborted) return;
    send(word);
    await pause(WORD_MS);
  }
}

/** The tool only counts, so that allowing it is harmless; it asks in order to show the asking. */
async function countWords(turn: ScriptedTurn): Promise<string> {
  const toolCallId = crypto.randomUUID();
  const call = { toolCallId, title: 'Count the words in your prompt', kind: 'execute' } as const;
  turn.update({ sessionUpdate: 'tool_call', ...call, status: 'pending' });
  if ((await turn.ask(call)) !== 'allowed') {
    turn.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'failed' });
    return 'The tool was not allowed, so I did not run it.';
  }
  const words = turn.text.match(/\S+/g)?.length ?? 0;
  const text = `${words} ${words === 1 ? 'word' : 'words'}`;
  const content = [{ type: 'content', content: { type: 'text', text } } as const];
  turn.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', content });
  return `The tool counted ${text}.`;
}

async function demo(turn: ScriptedTurn): Promise<void> {
  const { say, think, signal } = turn;
  await stream('I will say what I am, then ask to use a tool.', think, signal);
  const quoted = head(turn.text, QUOTED_CHARS);
  await stream(`I am the demo agent: a script, not a model. You wrote: ${quoted}\n\n`, say, signal);
  if (signal.aborted) return;
  await stream(
    `${await countWords(turn)} For a real agent, run \`statechat doctor\`.`,
    say,
    signal,
  );
}

scriptedAgent(demo, { name: 'statechat-demo' })(streamChannel(process.stdin, process.stdout));
