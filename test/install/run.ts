import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { newerNode } from '../../scripts/prerequisites.js';

// Installs the package as its users do, and uses every face of it from there.

const work = mkdtempSync(join(tmpdir(), 'statechat-install-'));
const tool = (name) => resolve('node_modules/.bin', name);
const run = (program, args, options = {}) =>
  execFileSync(program, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    ...options,
  });
const pathWith = (node) => `${dirname(node)}${delimiter}${process.env.PATH}`;

function install(dir, node, spec) {
  mkdirSync(dir);
  const manifest = {
    type: 'module',
    private: true,
    allowScripts: { 'better-sqlite3': true, statechat: true },
  };
  writeFileSync(join(dir, 'package.json'), JSON.stringify(manifest));
  const env = { ...process.env, PATH: pathWith(node), JOBS: 'max' };
  run('npm', ['install', '--no-audit', '--no-fund', spec, '@types/node@20'], { cwd: dir, env });
  cpSync('test/install/consumer', dir, { recursive: true });
}

async function use(dir, node) {
  const env = { PATH: pathWith(node), HOME: dir, STATECHAT_HOME: join(dir, 'home') };
  const cli = (...args) => run(join(dir, 'node_modules/.bin/statechat'), args, { cwd: dir, env });
  mkdirSync(env.STATECHAT_HOME);
  writeFileSync(
    join(env.STATECHAT_HOME, 'config.json'),
    '{"websocket": {"listen": "127.0.0.1:0"}}',
  );
  try {
    cli('new', '-m', 'demo', '-n', 'chat', '--policy', 'approve-all');
    assert.match(cli('send', 'chat', 'one two'), /counted 2 words/);
    const { listen } = JSON.parse(cli('daemon', 'status', '--json'));
    const page = await (await fetch(`http://${listen}/`)).text();
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(page);
    assert.equal((await fetch(new URL(script, `http://${listen}/`))).status, 200);
    assert.match(run(node, ['imports.js'], { cwd: dir, env }), /all four imports work/);
  } finally {
    cli('daemon', 'stop');
  }
  assert.match(cli('tail', 'transcript.jsonl'), /Hello from a transcript/);
  for (const config of ['tsconfig.json', 'tsconfig.browser.json'])
    run(tool('tsc'), ['-p', join(dir, config)], { stdio: 'inherit' });
  await build({
    entryPoints: [join(dir, 'browser.js')],
    bundle: true,
    platform: 'browser',
    write: false,
  });
}

try {
  const [{ filename }] = Object.values(
    JSON.parse(run('npm', ['pack', '--json', '--pack-destination', work])),
  );
  const tarball = join(work, filename);
  run(tool('publint'), ['--strict', tarball], { stdio: 'inherit' });
  run(tool('attw'), ['--profile', 'esm-only', '--format', 'ascii', tarball], { stdio: 'inherit' });

  const sources = {
    'npm pack': tarball,
    git: `git+${pathToFileURL('.')}#${run('git', ['rev-parse', 'HEAD']).trim()}`,
  };
  let passed = 0;
  for (const node of new Set([process.execPath, newerNode()])) {
    for (const [source, spec] of Object.entries(sources)) {
      console.log(`Installing from ${source} on Node ${run(node, ['-v']).trim()}`);
      const dir = join(work, `${passed}`);
      install(dir, node, spec);
      await use(dir, node);
      passed++;
    }
  }
  console.log(`${passed} passed, 0 failed`);
} finally {
  rmSync(work, { recursive: true, force: true });
}
