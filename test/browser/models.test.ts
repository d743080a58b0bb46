import { describe, test } from 'vitest';
import { cancelledTurn, lostPrompt, pathsOf, tabIsolation } from '../../src/testing/index.js';
import { PATIENCE_MS } from './support/browser.js';
import { domUi } from './support/dom-ui.js';
import { testSite } from './support/site.js';

/** An even sample of each model's paths. The unit tests play them all on the client's views. */
const atMost = Number(process.env.STATECHAT_TEST_PATHS ?? 16);

/** A sample could miss the few paths that look for one chat's state in another. */
function pathsFor(model, sampled) {
  const names = new Set(sampled ? pathsOf(model, { atMost }).map(({ name }) => name) : []);
  return pathsOf(model).filter(({ name }) => names.has(name) || name.endsWith('lookElsewhere'));
}

for (const model of [tabIsolation, lostPrompt, cancelledTurn]) {
  describe(`${model.name}, on the DOM`, () => {
    for (const path of pathsFor(model, model !== cancelledTurn)) {
      test(path.name, async () => {
        // This daemon only serves the page's files. The socket leads to the model's.
        await path.run({ ui: domUi(await testSite()), patienceMs: PATIENCE_MS });
      });
    }
  });
}
