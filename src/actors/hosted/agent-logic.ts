import { fromCallback, fromPromise } from 'xstate';
import type { ChatLog } from '../../io/store/chat-log.js';
import { type AgentEvent, agentMachine } from '../../machines/agent.js';
import { toWireError } from '../../model/errors.js';
import type { AgentLink } from './agent-link.js';
import { createSession, initialize, noteContextLost, restoreSession } from './agent-session.js';
import { Settings } from './settings.js';

/** The agent machine for one chat. The chat runs one agent at a time, so one link is enough. */
export function agentLogic(log: ChatLog, launch: () => AgentLink): typeof agentMachine {
  let launched: Promise<AgentLink>;
  const step = <T>(run: (link: AgentLink, log: ChatLog, signal: AbortSignal) => Promise<T>) =>
    fromPromise<T>(async ({ signal }) => run(await launched, log, signal));
  // A launch that failed has been reported as an exit, and left nothing to signal.
  const signal = (how: 'terminate' | 'kill') => (): void =>
    void launched.then(
      (link) => link.process[how](),
      () => {},
    );

  return agentMachine.provide({
    actors: {
      process: fromCallback<AgentEvent>(({ sendBack }) => {
        launched = new Promise((resolve) => resolve(launch()));
        const report = (error: unknown): void =>
          sendBack({ type: 'process.exited', error: toWireError(error) });
        launched
          .then((link) => {
            link.hungUp.onabort = () => sendBack({ type: 'output.closed' });
            return link.exited;
          })
          .then(report, report);
      }),
      initialize: step(async (...args) => {
        await initialize(...args);
        return log.setup.hasContext;
      }),
      restoreSession: step(restoreSession),
      createSession: step(createSession),
      applyChoices: step((link) => new Settings(log, link).restore(link.harness.mode)),
    },
    actions: {
      noteContextLost: (_, error) => noteContextLost(log, error),
      terminate: signal('terminate'),
      kill: signal('kill'),
    },
  });
}
