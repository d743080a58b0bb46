import { expect, onTestFinished } from 'vitest';
import { createHub } from '../../src/host/hub/hub.js';
import { memoryChannels } from '../../src/io/memory-channel.js';
import { SimulatedClock } from '../../src/testing/index.js';
import { scriptedAgent } from '../../src/testing/scripted-agent.js';
import { testScript } from './test-script.js';
import { wireClient } from './wire-client.js';

/** A hub in memory on a simulated clock. Its default harness, `bot`, plays `testScript`. */
export async function testHub({ script = testScript, agent = {}, ran = [], ...options } = {}) {
  const clock = new SimulatedClock();
  const errors = [];
  const requests = [];
  const bot = scriptedAgent(
    (turn) => {
      ran.push(turn.text);
      return script(turn);
    },
    {
      ...agent,
      before(method, params) {
        requests.push(method);
        return agent.before?.(method, params);
      },
    },
  );
  const hub = await createHub({
    clock,
    agents: { bot },
    onError: (error) => errors.push(error),
    ...options,
  });
  onTestFinished(async () => {
    await hub.close();
    expect(errors).toEqual([]);
  });

  const connect = (origin = undefined) => {
    const [ours, theirs] = memoryChannels();
    hub.accept(theirs, origin);
    return wireClient(ours);
  };
  /** Another hub on what a crash now would leave. The two share `ran`. */
  const crash = async (changes = {}) => {
    const snapshot = hub.snapshot();
    await hub.close();
    return testHub({ script, agent, ran, ...options, snapshot, ...changes });
  };
  return { hub, clock, errors, ran, requests, connect, crash, client: connect() };
}
