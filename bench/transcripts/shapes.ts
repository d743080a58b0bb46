import { closeSync, fsyncSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';

const AT = '2026-03-01T10:00:00.000Z';
const CODE = 'export function add(left, right) {\n  return left + right; // "sum" é\n}\n';

const prose = (chars: number): string =>
  CODE.repeat(Math.ceil(chars / CODE.length)).slice(0, chars);
const line = (type: string, payload: object): string =>
  `${JSON.stringify({ timestamp: AT, type, payload })}\n`;
const message = (role: string, type: string, text: string): string =>
  line('response_item', { type: 'message', role, content: [{ type, text }] });

export const header = (id: string, instructionChars = 20_000): string =>
  line('session_meta', { id, cwd: '/work', base_instructions: { text: prose(instructionChars) } });
export const prompt = (text: string): string =>
  message('user', 'input_text', text) + line('event_msg', { type: 'user_message', message: text });
export const reply = (text: string): string => message('assistant', 'output_text', text);

export function toolUse(id: number, output: string): string {
  const call = {
    type: 'function_call',
    name: 'exec_command',
    arguments: `{"cmd":"cat /work/src/${id}.ts"}`,
    call_id: `call_${id}`,
  };
  return (
    line('response_item', call) +
    line('response_item', {
      type: 'function_call_output',
      call_id: `call_${id}`,
      output: `Exit code: 0\nOutput:\n${output}`,
    })
  );
}

export function mixedTurn(turn: number): string {
  const sizes = [300, 2500, 6000, 24_000];
  const calls = sizes.map((chars, at) => toolUse(turn * sizes.length + at, prose(chars)));
  return (
    prompt(`Prompt ${turn}`) +
    calls.join('') +
    reply(prose(1500)) +
    line('event_msg', { type: 'task_complete' })
  );
}

const times = (count: number, make: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => make(at)).join('');

/** Each shape gives a run of lines, which a file repeats. The oldest layout is what fits a row in 120 bytes. */
export const SHAPES = {
  'mixed lines of about 3 KB': () => times(200, mixedTurn),
  '120-byte lines': () =>
    times(
      50_000,
      (at) =>
        `${JSON.stringify({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: `Reply ${at}`.padEnd(36, '.') }] })}\n`,
    ),
  '9 MB compaction records': () =>
    line('compacted', {
      message: '',
      replacement_history: [{ image_url: `data:image/png;base64,${'QUJD'.repeat(2_250_000)}` }],
    }) + times(10, mixedTurn),
  'records just under the cap': () => prompt('Read it') + toolUse(0, prose(7_700_000)),
};

export const LAST_REPLY = 'The last reply.';

/** Writes a transcript of about this size, and gives the number of its last line. */
export function writeTranscript(path: string, id: string, run: string, bytes: number): number {
  const block = Buffer.from(run);
  const repeats = Math.max(1, Math.round(bytes / block.length));
  mkdirSync(dirname(path), { recursive: true });
  const fd = openSync(path, 'w');
  writeSync(fd, header(id));
  for (let left = repeats; left > 0; left--) writeSync(fd, block);
  writeSync(fd, reply(LAST_REPLY));
  // Otherwise the writing would go on beside what is measured.
  fsyncSync(fd);
  closeSync(fd);
  return 1 + repeats * (run.split('\n').length - 1);
}
