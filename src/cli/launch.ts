#!/usr/bin/env node
// Compiling the CLI takes longer than most commands do, so this runs it from V8's bytecode, kept
// for each verb in the home. Node's own compile cache would do the same, but needs Node 22.
// It is built as CommonJS, which starts without Node's ES module loader.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { homeAt } from '../io/home.js';
import { makePrivateFolder, writePrivateFile } from '../io/private-files.js';

/** Given by the build. V8 checks that bytecode is from its own version, but not from this source. */
declare const BUNDLE_HASH: string;
/** Given by the build: the verbs that the smaller script has. */
declare const QUICK_VERBS: string[];

const stamp = Buffer.from(BUNDLE_HASH);
const args = process.argv.slice(2);
const verb = args.find((word) => /^[a-z]+$/.test(word));
const home = homeAt().dir;
// V8 refuses bytecode that was made under other flags, and a daemon is started with some.
const cache = join(home, 'cache', `${verb}${process.execArgv.length > 0 ? '-flagged' : ''}.v8`);

function keptBytecode(): Buffer | undefined {
  try {
    const kept = readFileSync(cache);
    return kept.subarray(0, stamp.length).equals(stamp) ? kept.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

/** Bytecode covers only the functions that have run, so it is taken after a run that did the work. */
function keepBytecode(exitCode: number): void {
  const isTypical = verb && exitCode === 0 && !args.includes('--help') && !args.includes('-h');
  if (!isTypical || !existsSync(home)) return;
  try {
    makePrivateFolder(dirname(cache));
    writePrivateFile(cache, Buffer.concat([stamp, script.createCachedData()]));
  } catch {
    // A home that is full or read-only costs time, and nothing else.
  }
}

const filename = join(
  __dirname,
  'cli',
  verb && QUICK_VERBS.includes(verb) ? 'quick.cjs' : 'whole.cjs',
);
const cachedData = keptBytecode();
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
if (!cachedData || script.cachedDataRejected) process.once('exit', keepBytecode);
script.runInThisContext()(require, pathToFileURL(filename).href);
