import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { allRows, opened } from '../transcripts/support/tails.js';

// Real public transcripts. They keep their own licences, so they are not in this repository.
const SAMPLES = resolve(process.env.STATECHAT_TEST_SAMPLES ?? '../shared/transcripts');
const expected = JSON.parse(readFileSync(join(SAMPLES, 'expected.json'), 'utf8'));

describe.each(Object.entries(expected))('%s', (name, counts) => {
  const path = join(SAMPLES, name);

  it('has the expected prompts and tool calls, and nothing unreadable or encoded', async () => {
    const rows = await allRows(await opened(path));
    expect({
      prompts: rows.filter(({ role, kind }) => role === 'user' && kind === 'message').length,
      tools: rows.filter(({ kind }) => kind === 'tool').length,
    }).toEqual(counts);
    expect(rows.filter(({ kind }) => kind === 'unsupported')).toEqual([]);
    expect(JSON.stringify(rows)).not.toMatch(/[A-Za-z0-9+/]{300}/);
  });

  it('gives the same rows a line at a time as in one read', async () => {
    const paged = await allRows(await opened(path, { lines: 1 }), 1);
    expect(paged).toEqual(await allRows(await opened(path)));
  });
});
