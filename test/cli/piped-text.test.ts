import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { testCli } from '../support/cli.js';

const NOT_UTF8 = { code: 2, stderr: expect.stringContaining('not UTF-8') };

it('piped lines lose their byte order mark, and nothing else', async () => {
  const cli = testCli();
  expect((await cli.pipe('\ufeffhéllo\r\n日本語 …\n', 'new', '--attach')).code).toBe(0);
  expect(readFileSync(cli.ranFile, 'utf8')).toBe('héllo\n日本語 …\n');
});

it.each([
  ['with', '\ufeff'],
  ['without', ''],
])('UTF-16 %s a byte order mark is refused, as lines and as -', async (_, mark) => {
  const cli = testCli();
  const input = Buffer.from(`${mark}hello\nagain\n`, 'utf16le');
  expect(await cli.pipe(input, 'new', '--attach')).toMatchObject(NOT_UTF8);
  expect(await cli.pipe(input, 'exec', '-')).toMatchObject(NOT_UTF8);
  expect(readFileSync(cli.ranFile, 'utf8')).toBe('');
});

it('the lines before one that is not UTF-8 are sent, and none after it', async () => {
  const cli = testCli();
  const input = Buffer.from('one\ncafé\nthree\n', 'latin1');
  expect(await cli.pipe(input, 'new', '--attach')).toMatchObject(NOT_UTF8);
  expect(readFileSync(cli.ranFile, 'utf8')).toBe('one\n');
});
