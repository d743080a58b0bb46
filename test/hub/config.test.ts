import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { defaultHarnessOf, harnessesOf } from '../../src/host/harnesses.js';
import { editConfig, readConfig } from '../../src/io/config-file.js';
import { tempDir } from '../support/temp-dir.js';

function saved(content) {
  const path = join(tempDir(), 'config.json');
  writeFileSync(path, content);
  return path;
}

const CLEAN = '{"harnesses": {"bot": {"argv": ["bot"]}}, "permissionPolicy": "deny-all"}';

test.each([
  ['a byte order mark', `\ufeff${CLEAN}`],
  ['CRLF', CLEAN.replaceAll(' ', '\r\n')],
  ['comments', `// mine\n${CLEAN} /* end */`],
  ['a trailing comma', CLEAN.replace('"]', '",]')],
])('a config with %s reads as a clean one', (_, text) => {
  expect(readConfig(saved(text))).toEqual(readConfig(saved(CLEAN)));
});

test('an empty or absent config asks, and listens on loopback', () => {
  for (const path of [saved(''), join(tempDir(), 'absent.json')]) {
    expect(readConfig(path)).toMatchObject({
      permissionPolicy: 'ask',
      websocket: { listen: '127.0.0.1:47911' },
    });
  }
});

test.each([
  ['{\n"a" 1}', /line 2, column 5/],
  ['[]', /must be an object/],
  ['{"permisionPolicy": "deny-all"}', /permisionPolicy.*no such key.*permissionPolicy/],
  ['{"permissionPolicy": "yes"}', /permissionPolicy.*"approve-all"/],
  ['{"harnesses": {"bot": {"argv": "bot --acp"}}}', /harnesses\.bot\.argv.*list of words/],
  ['{"harnesses": {"bot": {}}}', /harnesses\.bot.*argv/],
  ['{"websocket": {"listen": "47911"}}', /websocket\.listen.*host:port/],
  ['{"websocket": {"token": ""}}', /websocket\.token/],
  [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), /UTF-8/],
])('the config %s is refused by name', (text, message) => {
  expect(() => harnessesOf(readConfig(saved(text)))).toThrow(message);
});

test.each([
  '{"websocket": {"token": "my secret"}}',
  '{"websocket": {"token": secret}}',
  '{"websocket": "secret"}',
  '{"harnesses": {"bot": {"argv": ["bot"], "env": "KEY=secret"}}}',
])('the error for %s does not quote the secret', (text) => {
  expect(() => readConfig(saved(text))).toThrow(
    expect.objectContaining({ message: expect.not.stringContaining('secret') }),
  );
});

test('an edit keeps what the person wrote', () => {
  const path = saved(`// mine\n${CLEAN}`);
  editConfig(path, ['defaultHarness'], 'bot');
  expect(readFileSync(path, 'utf8')).toContain('// mine');
  expect(readConfig(path)).toMatchObject({ defaultHarness: 'bot', permissionPolicy: 'deny-all' });
});

test('a harness that runs a built-in agent keeps its asking mode, whatever its name', () => {
  const harnesses = {
    claude: { argv: ['/opt/wrapper'] },
    work: { argv: ['npx', '@agentclientprotocol/codex-acp@2'] },
    mine: { argv: ['bot'] },
    open: { argv: ['npx', 'opencode-ai@latest', 'acp'] },
  };
  const config = readConfig(saved(JSON.stringify({ harnesses })));
  const all = harnessesOf(config);
  expect(['claude', 'work', 'mine'].map((name) => all.get(name).mode)).toEqual([
    'default',
    'read-only',
    undefined,
  ]);
  expect(all.get('open').family).toBe('opencode');
  expect(defaultHarnessOf(config, all)).toBe('work');
});
