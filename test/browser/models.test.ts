import { describe, test } from 'vitest';
import { lostPrompt, pathsOf, tabIsolation } from '../../src/testing/index.js';
import { PATIENCE_MS } from './support/browser.js';
import { domUi } from './support/dom-ui.js';
import { testSite } from './support/site.js';

/** An even sample of each model's paths. The unit tests play them all on the client's views. */
const atMost = Number(process.env.STATECHAT_TEST_PATHS ?? 16);

for (const model of [tabIsolation, lostPrompt]) {
  describe(`${model.name}, on the DOM`, () => {
    for (const path of pathsOf(model, { atMost })) {
      test(path.name, async () => {
        // This daemon only serves the page's files. The socket leads to the model's.
        await path.run({ ui: domUi(await testSite()), patienceMs: PATIENCE_MS });
      });
    }
  });
}
