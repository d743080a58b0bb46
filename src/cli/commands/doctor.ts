import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { defaultHarnessOf, harnessesOf, harnessNamed } from '../../host/harnesses.js';
import { readConfig } from '../../io/config-file.js';
import { homeAt } from '../../io/home.js';
import { checkDatabase } from '../../io/store/open-database.js';
import { messageOf, StatechatError } from '../../model/errors.js';
import { VERSION } from '../../model/version.js';
import { ifRunning } from '../daemon/connection.js';
import { type Checkup, checkHarness } from '../harness-check.js';
import type { Output } from '../output.js';
import { stopSignal } from '../stop-signal.js';

const STYLES = { ok: 'green', missing: 'dim', failed: 'red' } as const;

async function checkDaemon(): Promise<Checkup> {
  const status = await ifRunning((link) => link.request('_acpmux/status', {}));
  const { database } = homeAt();
  // Done in this process, where it holds no daemon up, however large the database is.
  if (existsSync(database)) checkDatabase(database);
  const name = 'daemon';
  if (!status) return { name, state: 'ok', finding: 'Not running; it starts when needed.' };
  const finding = `Running as pid ${status.pid}, with the environment that it started in.`;
  if (status.version === VERSION) return { name, state: 'ok', finding };
  const stale = `It is version ${status.version}, and this is ${VERSION}. Run \`statechat daemon stop\`.`;
  return { name, state: 'failed', finding: stale };
}

export default function doctor(command: Command, out: Output): void {
  command.argument('[harnesses...]', 'check only these').action(async (named: string[]) => {
    const signal = stopSignal();
    const config = readConfig(homeAt().config);
    const all = harnessesOf(config);
    const defaultHarness = defaultHarnessOf(config, all);
    const needed = named.length > 0 ? named : [defaultHarness, ...Object.keys(config.harnesses)];
    const names = new Set(named.length > 0 ? named : [...all.keys(), defaultHarness]);
    const chosen = [...names].map((name) => harnessNamed(all, name));
    const [daemon, ...harnesses] = await Promise.all([
      checkDaemon().catch(
        (error: unknown): Checkup => ({
          name: 'daemon',
          state: 'failed',
          finding: messageOf(error),
        }),
      ),
      ...chosen.map((harness) => checkHarness(harness, signal)),
    ]);
    signal.throwIfAborted();

    const checkups = [...harnesses, daemon];
    const width = Math.max(...checkups.map(({ name }) => name.length));
    out.result({ defaultHarness, harnesses, daemon });
    for (const { name, state, finding } of out.json ? [] : checkups) {
      out.stdout.write(`${name.padEnd(width)}  ${state.padEnd(7)}  `, STYLES[state]);
      out.stdout.write(`${finding}\n`);
    }
    // Nobody needs every built-in agent.
    const broken = checkups.filter(
      ({ name, state }) => state === 'failed' || (state === 'missing' && needed.includes(name)),
    );
    if (broken.length === 0) return;
    const list = broken.map(({ name }) =>
      name === defaultHarness ? `${name} (the default)` : name,
    );
    throw new StatechatError('doctor.failed', `Not ready: ${list.join(', ')}.`);
  });
}
