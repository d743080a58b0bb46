import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { streamChannel } from '../../src/io/stream-channel.js';
import { scriptedAgent } from '../../src/testing/scripted-agent.js';
import { testScript } from './test-script.js';

// An agent program that plays `testScript` and the commands below, which need a real process.
// It appends each prompt to the file named by RAN_FILE, if that is set.

const IDLE = ['-e', 'setInterval(() => {}, 1000)'];
const idler = (options) => spawn(process.execPath, IDLE, { stdio: 'ignore', ...options }).pid;

async function script(turn) {
  if (process.env.RAN_FILE) appendFileSync(process.env.RAN_FILE, `${turn.text}\n`);
  switch (turn.text) {
    case 'spawn': {
      const children = [
        idler({}),
        idler({ detached: true }),
        idler({ env: {} }),
        idler({ detached: true, env: {} }),
      ];
      return turn.say(JSON.stringify([process.pid, ...children]));
    }
    case 'stubborn':
      setInterval(() => {}, 1000);
      process.on('SIGTERM', () => {});
      return turn.say('stubborn');
    case 'exit':
      return (
        process.stderr.write('out of memory\n', () => process.exit(3)) && new Promise(() => {})
      );
    case 'noise':
      process.stdout.write('Welcome to the agent!\n[1,2]\n');
      return turn.say('after the noise');
    case 'endless':
      for (let mib = 0; mib < 200; mib++) {
        await new Promise((resolve) => process.stdout.write('x'.repeat(1 << 20), resolve));
      }
      process.stdout.write('\n');
      return turn.say('after the line');
    case 'deep':
      process.stdout.write(
        `{"jsonrpc":"2.0","method":"session/update","params":${'['.repeat(1e5)}${']'.repeat(1e5)}}\n`,
      );
      return turn.say('after the depths');
    case 'many-requests': {
      const asked = Array.from({ length: 65 }, (_, index) =>
        turn.ask({ toolCallId: `t${index}`, title: 'A tool', kind: 'edit' }),
      );
      const refusal = await Promise.race(asked).catch((error) => error);
      turn.say(`${refusal.reason}: ${refusal.message}`);
      return Promise.allSettled(asked);
    }
    case 'large-request': {
      const rawInput = { command: 'x'.repeat(64 * 1024) };
      return turn.say(await turn.ask({ toolCallId: 't', title: 'Run', kind: 'execute', rawInput }));
    }
    case 'large-offer':
      for (const [name, chars] of [
        ['small', 10],
        ['large', 1 << 20],
      ]) {
        const availableCommands = [{ name, description: 'x'.repeat(chars) }];
        turn.update({ sessionUpdate: 'available_commands_update', availableCommands });
      }
      return;
    default:
      return testScript(turn);
  }
}

scriptedAgent(script)(streamChannel(process.stdin, process.stdout));
