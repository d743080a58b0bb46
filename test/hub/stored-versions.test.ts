import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../src/io/store/schema.js';
import { tempDir } from '../support/temp-dir.js';
import { testHub } from '../support/test-hub.js';

// Each fixture was written by the version that it names, and is never regenerated. It holds a
// chat `done`, which the JSON beside it describes, and a chat `cut`, as a crash would leave it.
test.each(MIGRATIONS.map((_, index) => `v${index + 1}`))(
  'a store of schema %s opens whole',
  async (version) => {
    const home = tempDir();
    copyFileSync(`test/fixtures/stores/${version}.db`, join(home, 'statechat.db'));
    const { info, events } = JSON.parse(
      readFileSync(`test/fixtures/stores/${version}.json`, 'utf8'),
    );
    const { client, ran } = await testHub({ home });

    const beforeSeq = info.lastSeq + 1;
    expect(
      await client.events('done', { beforeSeq, _meta: { statechat: { joined: true } } }),
    ).toEqual(events);
    expect(await client.events('done', { beforeSeq })).toHaveLength(info.lastSeq);
    const { status: _status, lastSeq: _last, stateSeq: _state, updatedAt: _at, ...lasting } = info;
    expect(await client.info('done')).toMatchObject(lasting);

    expect((await client.prompt('done', 'chunks 250', 'streamed'))._meta.acpmux.duplicate).toBe(
      true,
    );
    await expect(client.prompt('done', 'fail', 'failed')).rejects.toMatchObject({
      reason: 'agent.error',
    });
    await expect(client.prompt('done', 'late', 'original')).rejects.toMatchObject({
      reason: 'prompt.replaced',
    });
    await expect(client.prompt('cut', 'ask edit', 'ask edit')).rejects.toMatchObject({
      reason: 'outcome_unknown',
    });
    await client.prompt('cut', 'queued', 'queued');
    expect(
      (await client.request('session/new', { _meta: { statechat: { key: 'key' } } }))._meta.acpmux
        .name,
    ).toBe('cut');

    await client.prompt('done', 'settings');
    expect(JSON.parse((await client.info('done')).preview)).toEqual({
      mode: 'plan',
      model: 'large',
      verbose: true,
    });
    expect(ran).toEqual(['queued', 'settings']);
  },
);
