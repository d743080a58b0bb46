import { leavesOf } from '../../src/model/trace/chart.js';
import { walkMachine } from '../../src/testing/walker/walk-machine.js';
import { walks } from '../../src/testing/walks/index.js';
import { mutantsOf } from './mutate.js';

const sayAlive = () => new Promise((sent) => process.send('alive', sent));

/** Imported late, so that the mutant is in place before any actor is given its machine. */
async function loadScenarios() {
  const { SCENARIOS } = await import('../models/scenarios.js');
  return Object.entries(SCENARIOS).flatMap(([group, all]) => all.map((it) => ({ ...it, group })));
}

/** Walks each mutant. For those that live, finds the scenarios that touch what was changed. */
async function survey({ only }) {
  const touched = new Map();
  for (const [index, { run }] of (await loadScenarios()).entries()) {
    const onStep = ({ machine, transitions, state }) => {
      const states = leavesOf(state).flatMap((leaf) =>
        leaf.split('.').map((_, depth, keys) => keys.slice(0, depth + 1).join('.')),
      );
      const sources = transitions.map((id) => id.split(':')[0]);
      for (const site of ['', ...states, ...sources, ...transitions]) {
        const key = `${machine} ${site}`;
        touched.set(key, (touched.get(key) ?? new Set()).add(index));
      }
    };
    await run({ onStep });
    await sayAlive();
  }

  const mutants = [];
  for (const walk of walks) {
    const machine = walk.machine.id;
    for (const { name, sites, build } of mutantsOf(walk.machine)) {
      if (only.length > 0 && !only.some((text) => name.includes(text))) continue;
      const isKilled = walkMachine({ ...walk, machine: build() }).problems.length > 0;
      const scenarios = [
        ...new Set(sites.flatMap((site) => [...(touched.get(`${machine} ${site}`) ?? [])])),
      ];
      mutants.push(isKilled ? { machine, name, killer: 'walk' } : { machine, name, scenarios });
      await sayAlive();
    }
  }
  return { mutants };
}

async function play({ machine: id, name, scenarios: indexes }) {
  const { machine } = walks.find((walk) => walk.machine.id === id);
  const { config, implementations } = mutantsOf(machine)
    .find((it) => it.name === name)
    .build();
  // `provide` makes each actor's machine from these two.
  Object.assign(machine, { config, implementations });
  const scenarios = await loadScenarios();
  for (const index of indexes) {
    const { group, run } = scenarios[index];
    if (
      await run().then(
        () => false,
        () => true,
      )
    )
      return { killer: group };
    await sayAlive();
  }
  return { killer: undefined };
}

process.once('message', async (job) => {
  // A scenario that waits for what will never come then ends the process, rather than hang.
  process.channel.unref();
  process.send(await { survey, play }[job.type](job));
});
