import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A fresh folder that is removed when the running test ends. */
export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'statechat-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}
