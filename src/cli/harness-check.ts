import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { AgentLink } from '../actors/hosted/agent-link.js';
import { AgentOutput } from '../actors/hosted/agent-output.js';
import { spawnAgent } from '../io/agent-process.js';
import { findProgram } from '../io/find-program.js';
import { missingAgent } from '../model/agent-errors.js';
import { messageOf } from '../model/errors.js';
import type { Harness } from '../model/harness.js';
import { cliRuntime } from './daemon/connection.js';

const ANSWER_MS = 20_000;

/** What `doctor` found. Unless all is well, `finding` ends with the fix. */
export interface Checkup {
  name: string;
  state: 'ok' | 'missing' | 'failed';
  finding: string;
}

interface AuthStatus {
  state: string;
  accounts: { label?: string }[];
}

/** Adapters start with `env node`, so it is the Node on the PATH that counts, not ours. */
async function checkNode({ minNode, env }: Harness): Promise<void> {
  if (!minNode) return;
  const version = await promisify(execFile)('node', ['--version'], {
    env: { ...process.env, ...env },
  }).then(
    ({ stdout }) => stdout.trim(),
    () => 'none',
  );
  if (Number.parseInt(version.slice(1), 10) >= minNode) return;
  throw new Error(
    `It needs Node ${minNode} or later, and the PATH has ${version}. Install a newer Node, or put one in this harness's env.PATH in config.json.`,
  );
}

async function interview(link: AgentLink, signal: AbortSignal): Promise<string> {
  const { agentInfo, agentCapabilities } = await link.greet(signal);
  const agent = agentInfo ? `${agentInfo.name} ${agentInfo.version}` : 'It speaks ACP';
  const auth = agentCapabilities?.auth as { status?: object } | undefined;
  if (!auth?.status)
    return link.harness.login ? `${agent}; it does not report its login.` : `${agent}.`;
  const { state, accounts } = await link.request<AuthStatus>('auth/status', {}, signal);
  if (state === 'authenticated')
    return `${agent}; logged in (${accounts?.[0]?.label ?? 'no name given'}).`;
  throw new Error(
    `${agent} is not logged in. ${link.harness.login ?? "Log in with the agent's own command"}.`,
  );
}

/** Starts the agent as a chat would, but makes no session and sends no prompt. */
async function tryAgent(harness: Harness, stop: AbortSignal): Promise<string> {
  const output = new AgentOutput();
  const ignore = (): void => {};
  const agent = spawnAgent({
    harness,
    cwd: '.',
    onStderr: (text) => output.add(text),
    register: { noteAgent: ignore, forgetAgent: ignore },
    onError: cliRuntime.onError,
  });
  const listener = { update: ignore, unreadable: ignore, permission: async () => ({}) };
  const link = new AgentLink(harness, agent, output, listener);
  const patience = AbortSignal.timeout(ANSWER_MS);
  try {
    return await interview(link, AbortSignal.any([stop, patience]));
  } catch (error) {
    if (!patience.aborted) throw error;
    const silence = `It did not answer within ${ANSWER_MS / 1000} s. Check that \`${harness.argv.join(' ')}\` speaks ACP on stdio.`;
    throw new Error([silence, ...output.lines()].join('\n'));
  } finally {
    agent.kill();
    await agent.exited;
  }
}

/** Checks that a harness is installed, has its Node, speaks ACP and is logged in. */
export async function checkHarness(harness: Harness, signal: AbortSignal): Promise<Checkup> {
  const { name, install } = harness;
  if (!findProgram(harness)) {
    const needs = harness.minNode ? ` (needs Node ${harness.minNode} or later)` : '';
    const finding = install
      ? `Install it with \`${install}\`${needs}.`
      : missingAgent(harness).message;
    return { name, state: 'missing', finding };
  }
  try {
    await checkNode(harness);
    return { name, state: 'ok', finding: await tryAgent(harness, signal) };
  } catch (error) {
    return { name, state: 'failed', finding: messageOf(error) };
  }
}
