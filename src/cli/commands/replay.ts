import { readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Command } from 'commander';
import { invalidParams, messageOf, StatechatError } from '../../model/errors.js';
import { parseJson } from '../../model/json.js';
import { TRACE_FILE_BYTES } from '../../model/trace/limits.js';
import { parseTrace } from '../../model/trace/parse-trace.js';
import { VERSION } from '../../model/version.js';
import { testFileFor } from '../../testing/replay/emit-test.js';
import { type ReplayResult, replayTrace } from '../../testing/replay/replay-trace.js';
import { ExitCode } from '../failure.js';
import type { Output } from '../output.js';

export default function replay(command: Command, out: Output): void {
  command
    .argument('<file>', 'a trace, as `statechat trace` saves it')
    .option('--emit-test', 'write a vitest file beside the trace that replays it')
    .action(async (file: string, { emitTest }: { emitTest?: boolean }) => {
      const trace = parseTrace(await readJson(file));
      if (trace.steps.length === 0) {
        const message = `${file} holds no steps to replay. Save a trace just after the fault, from the same daemon.`;
        throw invalidParams('trace.empty', message);
      }
      const result = replayTrace(trace);
      const test = emitTest ? await writeTest(file, result) : undefined;
      const { steps, actors, broken, differs } = result;
      const by = trace.version === VERSION ? '' : `, recorded by statechat ${trace.version}`;
      const lines = [
        `Replayed ${steps} steps of ${actors} actors${by}.`,
        broken ? `Broken at ${broken.message}` : 'Every invariant holds.',
        differs ? `Differs at ${differs.message}` : 'The machines behave as recorded.',
        ...(test ? [`Wrote ${test}`] : []),
      ];
      out.result({ ...result, test }, lines.join('\n'));
      if (broken || differs) process.exitCode = ExitCode.failed;
    });
}

async function readJson(file: string): Promise<unknown> {
  try {
    const stats = await stat(file);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > TRACE_FILE_BYTES) throw new Error(`it is over ${TRACE_FILE_BYTES} bytes`);
    return parseJson(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    const message = `Cannot read ${file} as a trace: ${messageOf(error)}. Save one with \`statechat trace\`.`;
    throw invalidParams('trace.invalid', message);
  }
}

async function writeTest(file: string, result: ReplayResult): Promise<string> {
  // vitest takes a file's name for a URL, and cannot load one with these in it.
  const name = basename(file, '.json').replaceAll(/[\s#?%\\]+/g, '-');
  const path = join(dirname(file), `${name}.test.ts`);
  const text = testFileFor(`./${encodeURIComponent(basename(file))}`, result);
  // The person may have added assertions to an earlier one.
  await writeFile(path, text, { flag: 'wx' }).catch((error: unknown) => {
    const message = `Cannot write ${path}: ${messageOf(error)}. Move or remove it, and try again.`;
    throw new StatechatError('trace.test_not_written', message);
  });
  return path;
}
