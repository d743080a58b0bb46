import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempDir } from './temp-dir.js';

export const CLI = resolve('dist/cli.cjs');

/** A program whose output can be awaited piece by piece. It is killed when the test ends. */
export function startProgram(argv, options) {
  const child = spawn(argv[0], argv.slice(1), options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
      child.emit('output');
    });
  }
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  onTestFinished(() => void child.kill('SIGKILL'));
  const read = { stdout: 0, stderr: 0 };
  return {
    child,
    ended,
    /** Waits for text that comes after whatever the last call waited for. */
    async shows(text, name = 'stdout') {
      for (let over = false; !output[name].includes(text, read[name]); ) {
        if (over) throw new Error(`It ended without showing ${text}: ${JSON.stringify(output)}`);
        over = await Promise.race([
          once(child, 'output').then(() => false),
          ended.then(() => true),
        ]);
      }
      read[name] = output[name].indexOf(text, read[name]) + text.length;
    },
  };
}

/** A PATH that holds Node alone, so that no agent of the developer's can be found. */
function bareEnv(dir) {
  mkdirSync(join(dir, 'bin'));
  symlinkSync(process.execPath, join(dir, 'bin', 'node'));
  return { PATH: join(dir, 'bin'), HOME: dir };
}

/**
 * The built CLI with a home of its own, whose default harness plays test-script.ts. Any daemon that
 * it starts is stopped when the test ends.
 */
export function testCli({ config = {}, envIn = bareEnv } = {}) {
  const dir = tempDir();
  const home = join(dir, '.statechat');
  const cwd = join(dir, 'work');
  const ranFile = join(dir, 'ran');
  const env = { ...envIn(dir), STATECHAT_HOME: home };
  const argv = [process.execPath, resolve('.test-build/process-agent.mjs')];
  const configure = (more) => {
    const harnesses = { bot: { argv, env: { RAN_FILE: ranFile } }, ...more.harnesses };
    const whole = {
      defaultHarness: 'bot',
      websocket: { listen: '127.0.0.1:0' },
      ...more,
      harnesses,
    };
    writeFileSync(join(home, 'config.json'), JSON.stringify(whole));
  };
  mkdirSync(home);
  mkdirSync(cwd);
  writeFileSync(ranFile, '');
  configure(config);

  const start = (...args) => startProgram([process.execPath, CLI, ...args], { env, cwd });
  const pipe = (input, ...args) => {
    const { child, ended } = start(...args);
    child.stdin.end(input);
    return ended;
  };
  const run = (...args) => pipe('', ...args);
  const json = async (...args) => {
    const { code, stdout, stderr } = await run('--json', ...args);
    if (code !== 0) throw new Error(`statechat ${args.join(' ')} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  };
  const killDaemon = async () => process.kill((await json('daemon', 'status')).pid, 'SIGKILL');
  onTestFinished(() =>
    once(spawn(process.execPath, [CLI, 'daemon', 'stop'], { env, stdio: 'ignore' }), 'close'),
  );
  return {
    dir,
    home,
    cwd,
    env,
    ranFile,
    agentArgv: argv,
    configure,
    start,
    pipe,
    run,
    json,
    killDaemon,
  };
}
