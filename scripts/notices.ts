import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map(read);
  // Some packages only name their licence and their author.
  const named = `Copyright (c) ${author?.name ?? author}\nhttps://spdx.org/licenses/${license}.html`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [named])].join('\n\n');
}

/** Writes the licence of every package of which some code is in a bundle. */
export function writeNotices(bundles: Metafile[]): void {
  const folders = bundles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []);
  const notices = new Set([...new Set(folders)].map(noticeOf).sort());
  const text = ['The files in this folder bundle the packages below.', ...notices];
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', `${text.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
