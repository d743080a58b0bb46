import { readFileSync } from 'node:fs';
import { replayTrace } from 'statechat/testing';
import { expect, test } from 'vitest';

// Written by `statechat replay --emit-test`, from the trace of a tab that froze when its tailer failed.
const file = new URL('../fixtures/frozen-tab-trace.json', import.meta.url);

test('no longer breaks at step 41, tab:1 on records.missed: a tab that has missed records attaches again', () => {
  const result = replayTrace(JSON.parse(readFileSync(file, 'utf8')));
  expect(result.steps).toBeGreaterThan(0);
  expect(result.broken?.message).toBeUndefined();
  // A fix makes the machine differ from the trace of its bug, so `differs` is not checked.
});
