import type { Channel } from '../../io/channel.js';
import { type ScriptedTurn, scriptedAgent } from '../scripted-agent.js';
import { Gate } from './gate.js';

/** The steps of an agent's start, by the request that each is. */
export const START_STEPS = [
  'initialize',
  'session/new',
  'session/resume',
  'session/set_mode',
] as const;
export type StartStep = (typeof START_STEPS)[number];

/** What the puppet answers to a prompt. */
export const replyTo = (prompt: string): string => `re ${prompt}`;

/** A prompt that reached the agent. Its agent can speak and ask even after the turn has ended. */
export class PuppetTurn {
  readonly text: string;
  readonly ended: Promise<void>;
  /** By the title of each tool call that was asked about. */
  readonly answers = new Map<string, 'allowed' | 'denied' | 'cancelled'>();
  /** The titles that were asked about, answered or not. */
  readonly asked = new Set<string>();
  end: () => void = () => {};
  fail: (error: Error) => void = () => {};
  readonly #turn: ScriptedTurn;

  constructor(turn: ScriptedTurn) {
    this.text = turn.text;
    this.#turn = turn;
    this.ended = new Promise((end, fail) => Object.assign(this, { end, fail }));
  }

  /** Says one whole message. */
  say(text: string): void {
    const content = { type: 'text', text } as const;
    const messageId = crypto.randomUUID();
    this.#turn.update({ sessionUpdate: 'agent_message_chunk', messageId, content });
  }

  ask(title: string): void {
    this.asked.add(title);
    this.#turn.ask({ toolCallId: crypto.randomUUID(), title, kind: 'execute' }).then(
      (answer) => this.answers.set(title, answer),
      () => this.answers.set(title, 'cancelled'),
    );
  }

  die(): void {
    this.#turn.die();
  }
}

/** The scripted agent, moved by hand. One puppet plays every agent of a daemon. */
export class Puppet {
  /** Every prompt that has reached an agent, in order: the count that "at most once" is judged by. */
  readonly turns: PuppetTurn[] = [];
  readonly gates = Object.fromEntries(START_STEPS.map((step) => [step, new Gate()])) as Record<
    StartStep,
    Gate
  >;
  /** While this is shut, an agent that is told to go stays until it is killed. */
  readonly exit = new Gate();
  /** Whether a turn is answered and ended at once. If not, it stays open until `end`. */
  replies = true;
  heedsCancel = true;

  readonly agent = async (channel: Channel): Promise<void> => {
    const before = (method: string): unknown => this.gates[method as StartStep]?.pass();
    const gone = new Promise<void>((resolve) => {
      scriptedAgent((turn) => this.#play(turn), { before })(tellingOfClose(channel, resolve));
    });
    await gone;
    await this.exit.pass();
  };

  get prompts(): string[] {
    return this.turns.map(({ text }) => text);
  }

  /** The newest turn whose prompt passes the test. */
  turn(passes: (prompt: string) => boolean = () => true): PuppetTurn | undefined {
    return this.turns.findLast(({ text }) => passes(text));
  }

  awaitsAnswerTo(title: string): boolean {
    return this.turns.some(({ asked, answers }) => asked.has(title) && !answers.has(title));
  }

  /** Ends every fault and every open turn. */
  behave(): void {
    this.replies = true;
    this.heedsCancel = true;
    for (const gate of [...Object.values(this.gates), this.exit]) gate.open();
    for (const turn of this.turns) turn.end();
  }

  async #play(scripted: ScriptedTurn): Promise<void> {
    const turn = new PuppetTurn(scripted);
    this.turns.push(turn);
    const cancel = (): unknown => this.heedsCancel && turn.end();
    scripted.signal.addEventListener('abort', cancel);
    if (scripted.signal.aborted) cancel();
    if (this.replies) {
      turn.say(replyTo(turn.text));
      turn.end();
    }
    await turn.ended;
  }
}

function tellingOfClose(channel: Channel, closed: () => void): Channel {
  return {
    backlog: channel.backlog,
    send: (frame) => channel.send(frame),
    close: () => channel.close(),
    listen: (listener) =>
      channel.listen({
        ...listener,
        closed: (cause) => {
          listener.closed(cause);
          closed();
        },
      }),
  };
}
