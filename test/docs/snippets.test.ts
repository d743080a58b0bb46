import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';

const PAGES = ['embedding', 'transcripts', 'fleets'];
/** Within the package, so that a snippet imports it by name, through its `exports`. */
const FOLDER = resolve('.test-build/snippets');

const snippets = PAGES.flatMap((page) => {
  const text = readFileSync(`docs/${page}.md`, 'utf8');
  return [...text.matchAll(/^```[jt]sx?\n(.*?)^```/gms)].map(({ 1: code, index }) => ({
    name: `${page}-line-${text.slice(0, index).split('\n').length}`,
    code,
  }));
});

/** A whole program imports what it opens, and ends by closing it. */
const programs = snippets.filter(({ code }) => /^import .*\.close\(\);\n$/s.test(code));

const run = promisify(execFile);
/** Gives the compiler's complaints. */
const tsc = async (config) =>
  (
    await run(resolve('node_modules/.bin/tsc'), ['-p', config]).catch(({ stdout, message }) => ({
      stdout: stdout || message,
    }))
  ).stdout;

beforeAll(() => {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  copyFileSync('test/install/consumer/transcript.jsonl', join(FOLDER, 'transcript.jsonl'));
});

test('the snippets of the docs fit the published types', async () => {
  for (const { name, code } of snippets) writeFileSync(join(FOLDER, `${name}.tsx`), code);
  const config = {
    extends: resolve('tsconfig.json'),
    compilerOptions: { noEmit: true, moduleDetection: 'force', noUncheckedIndexedAccess: false },
    include: ['*.tsx', resolve('test/docs/given.d.ts')],
  };
  writeFileSync(join(FOLDER, 'tsconfig.json'), JSON.stringify(config));

  expect(await tsc('tsconfig.build.json')).toBe('');
  expect(await tsc(FOLDER)).toBe('');
}, 180_000);

test('the snippets that stand alone run, and exit by themselves', async () => {
  const outputs = programs.map(async ({ code }) => {
    const args = ['--input-type=module', '-e', code];
    return (await run(process.execPath, args, { cwd: FOLDER })).stdout;
  });

  expect((await Promise.all(outputs)).join('')).toMatch(/demo agent.*Hello from a transcript/s);
});
