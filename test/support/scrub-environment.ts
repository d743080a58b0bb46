import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// No test, and nothing that a test starts, may see the developer's own agents, logins or keys.
const KEPT = /^(PATH|TMPDIR|LANG|CI|NODE_ENV|NO_COLOR|FORCE_COLOR|VITEST.*|STATECHAT_TEST_.*)$/;
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];

const home = mkdtempSync(join(tmpdir(), 'statechat-home-'));
process.env.HOME = home;
afterAll(() => rmSync(home, { recursive: true, force: true }));
