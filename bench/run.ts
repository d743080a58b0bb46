import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from '../scripts/bundles.js';
import { Bench, type Suite } from './support/bench.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: 'boolean', default: false },
    only: { type: 'string', default: '' },
  },
});

const known = readdirSync(new URL('suites', import.meta.url)).map((file) => basename(file, '.ts'));
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`No suite is named ${unknown.join(' or ')}.`);
  console.error(`Usage: npm run bench -- [${known.join(' | ')}]... [--quick] [--only TEXT]`);
  process.exit(2);
}

await build();
console.log(`Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}`);
if (values.quick)
  console.log('A quick run: fewer rounds and smaller inputs than the targets name.');

const missed: string[] = [];
for (const name of positionals.length > 0 ? positionals : known) {
  console.log(`\n# ${name}`);
  const bench = new Bench(values);
  // Daemons are detached, so Ctrl-C alone would leave them running.
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process
      .removeAllListeners(signal)
      .once(signal, () => bench.cleanUp().finally(() => process.exit(130)));
  }
  try {
    const suite: { default: Suite } = await import(`./suites/${name}.ts`);
    await suite.default(bench);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  } finally {
    await bench.cleanUp();
  }
  missed.push(...bench.missed.map((target) => `${name}: ${target}`));
}
// A miss is a finding about this machine at this moment; only a wrong result fails the run.
if (missed.length > 0) console.log(`\nMissed:\n  ${missed.join('\n  ')}`);
else if (!process.exitCode) console.log('\nNo target was missed.');
// A suite that failed may have left a client dialling.
process.exit();
