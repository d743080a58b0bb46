import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { canJoin, join } from '../../src/model/chunk-run.js';
import { Fold, toolOutputOf } from '../../src/model/fold/fold.js';
import { omittedMessage } from '../../src/model/record.js';
import { sketch } from '../transcripts/support/tails.js';

const mux = (kind, msg) => ({ dir: 'mux', kind, msg });
const update = (sessionUpdate, fields) => ({
  dir: 'in',
  kind: sessionUpdate,
  msg: { params: { update: { sessionUpdate, ...fields } } },
});
const chunk = (text, messageId = undefined, kind = 'message') =>
  update(`agent_${kind}_chunk`, { content: { type: 'text', text }, messageId });
const prompt = (text) => mux('user_message', { text, promptId: text });
const call = (toolCallId, fields = {}) =>
  update('tool_call', { toolCallId, title: toolCallId, ...fields });
const change = (toolCallId, fields) => update('tool_call_update', { toolCallId, ...fields });
const end = (status, fields = {}) => mux('turn_result', { status, ...fields });
const OPTIONS = [
  { optionId: 'yes', kind: 'allow_once' },
  { optionId: 'no', kind: 'reject_once' },
];
const request = (toolCallId) => ({ toolCall: { toolCallId }, options: OPTIONS });
const ask = (id) => mux('permission_request', { permissionId: id, request: request(id) });
const answer = (id, optionId) =>
  mux('permission_decision', { permissionId: id, outcome: { optionId } });

const numbered = (entries) =>
  entries.map((entry, at) => ({ sessionId: 's', seq: at + 1, at: at * 10, ...entry }));
function folded(records) {
  const fold = new Fold();
  fold.add(records);
  return fold;
}
const rowsOf = (...entries) => folded(numbered(entries)).rows;

describe('the fold of a hosted chat', () => {
  it('joins chunks into a message until something else, or another message, comes', () => {
    const rows = rowsOf(
      prompt('/review now'),
      chunk('a'),
      mux('status', {}),
      chunk('b'),
      chunk('t', undefined, 'thought'),
      chunk('c', 'm1'),
      chunk('d', 'm2'),
    );
    expect(sketch(rows)).toEqual([
      'command: /review now',
      'agent: ab',
      'thought: t',
      'agent: c',
      'agent: d',
    ]);
    expect(rows.map(({ seq }) => seq)).toEqual([1, 2, 5, 6, 7]);
  });

  it('keeps unchanged rows, reports the changed ones, and drops records that it has had', () => {
    const records = numbered([
      prompt('p'),
      call('a'),
      chunk('x'),
      change('a', { status: 'completed' }),
    ]);
    const fold = folded(records.slice(0, 3));
    const before = fold.rows;
    expect(fold.add(records)).toEqual([fold.rows[1]]);
    expect(fold.rows.map((row, at) => row === before[at])).toEqual([true, false, true]);
    expect(before[1].status).toBe('running');
  });

  it('keeps the text that follows a record which an older page shows to be a copy', () => {
    const withId = (entry) => ({
      ...entry,
      msg: { ...entry.msg, _meta: { statechat: { id: 'i' } } },
    });
    const records = numbered([withId(prompt('p')), withId(chunk('copy')), chunk('new')]);
    const fold = folded(records.slice(1));
    fold.prepend(records.slice(0, 1));
    expect(sketch(fold.rows)).toEqual(sketch(folded(records).rows));
  });

  it('settles what a turn leaves open', () => {
    const rows = rowsOf(
      prompt('p'),
      call('a'),
      ask('a'),
      end('cancelled'),
      prompt('q'),
      call('a'),
      call('b'),
      ask('b'),
      answer('b', 'no'),
      end('completed'),
    );
    expect(
      rows.map(({ kind, status, reason }) => `${kind} ${status ?? reason ?? ''}`.trim()),
    ).toEqual([
      'message',
      'tool failed',
      'permission cancelled',
      'status cancelled',
      'message',
      'tool completed',
      'tool failed',
      'permission denied',
    ]);
  });

  it('shows a policy’s answer, a failure, an early stop, a notice and a stub', () => {
    expect(
      rowsOf(
        mux('permission_auto', { permissionId: 'a', optionId: 'yes', request: request('a') }),
        end('failed', { errorText: 'It died.', detail: 'outcome_unknown' }),
        end('completed', { stopReason: 'max_tokens' }),
        mux('hub_notice', { reason: 'context_lost', text: 'Lost.' }),
        { dir: 'in', kind: 'tool_call', msg: omittedMessage(99) },
      ),
    ).toMatchObject([
      { kind: 'permission', status: 'allowed' },
      { reason: 'outcome_unknown', text: 'It died.' },
      { reason: 'max_tokens' },
      { kind: 'status', reason: 'context_lost' },
      { kind: 'unsupported', reason: 'oversized_record', bytes: 99 },
    ]);
  });

  it('withdraws a superseded message, keeps one plan a turn, and drops an echoed prompt', () => {
    const plan = (content) => update('plan', { entries: [{ content }] });
    const echo = update('user_message_chunk', { content: { type: 'text', text: 'p' } });
    const rows = rowsOf(
      prompt('p'),
      echo,
      plan('one'),
      chunk('old', 'm1'),
      mux('message_superseded', { oldMessageId: 'm1' }),
      chunk('new', 'm2'),
      plan('two'),
    );
    expect(sketch(rows)).toEqual(['user: p', 'plan: two', 'agent: new']);
  });

  it('cuts long output, names the record that has it all, and holds no media', () => {
    const long = 'x'.repeat(20_000);
    const records = numbered([
      call('a'),
      change('a', { rawOutput: long }),
      call('b', { rawOutput: [{ type: 'image', data: 'QUJD' }] }),
    ]);
    const [a, b] = folded(records).rows;
    expect(a).toMatchObject({ output: long.slice(0, 16_384), fullOutputAt: 2 });
    expect(toolOutputOf(records[1])).toBe(long);
    expect(b.output).not.toContain('QUJD');
  });

  it('keeps the rows that an older page leaves alone', () => {
    const records = numbered([call('a'), change('a', { status: 'failed' }), chunk('x')]);
    const fold = folded(records.slice(1));
    const [, message] = fold.rows;
    fold.prepend(records.slice(0, 2));
    expect(sketch(fold.rows)).toEqual(['tool failed: a', 'agent: x']);
    expect(fold.rows[1]).toBe(message);
  });

  it('lets a rollback reach an older page, even if a rewind has undone it since', () => {
    const linked = (text, statechat) => mux('user_message', { text, _meta: { statechat } });
    const records = numbered([
      prompt('first'),
      prompt('second'),
      linked('third', { id: 'third' }),
      mux('rollback', { turns: 2 }),
      chunk('x'),
      linked('fourth', { parent: 'third' }),
    ]);
    const fold = folded(records.slice(2));
    fold.prepend(records.slice(0, 2));
    expect(fold.rows).toEqual(folded(records).rows);
  });
});

describe('for any records', () => {
  const id = fc.constantFrom('a', 'b');
  const entry = fc.oneof(
    {
      weight: 6,
      arbitrary: fc
        .tuple(
          fc.constantFrom('', 'x', 'y'),
          fc.option(id, { nil: undefined }),
          fc.constantFrom('message', 'thought'),
        )
        .map((args) => chunk(...args)),
    },
    id.map(prompt),
    id.map((it) => call(it)),
    id.map((it) => change(it, { status: 'completed' })),
    id.map(ask),
    id.map((it) => answer(it, 'yes')),
    id.map((oldMessageId) => mux('message_superseded', { oldMessageId })),
    fc.constantFrom(end('completed'), end('cancelled'), mux('status', {})),
  );
  const chat = fc.array(entry, { maxLength: 40, size: 'max' }).map(numbered);

  it('joined and unjoined chunks give the same rows', () => {
    fc.assert(
      fc.property(chat, (records) => {
        const joined = [];
        for (const record of records)
          joined.push(
            joined.length > 0 && canJoin(joined.at(-1), record)
              ? join(joined.pop(), record)
              : record,
          );
        expect(folded(joined).rows).toEqual(folded(records).rows);
      }),
      { numRuns: 500 },
    );
  });

  function loadsAlike(records, origin, moves) {
    const fold = new Fold();
    let [start, stop] = Array(2).fill(origin % (records.length + 1));
    for (const move of moves) {
      const [from, to] = [Math.max(0, Math.min(start, start + move)), Math.max(stop, stop + move)];
      fold.prepend(records.slice(from, start));
      fold.add(records.slice(stop, to));
      [start, stop] = [from, to];
      const whole = folded(records.slice(start, stop));
      expect(fold.rows).toEqual(whole.rows);
      expect(new Set(fold.unnumbered())).toEqual(new Set(whole.unnumbered()));
    }
  }
  const moves = fc.array(fc.integer({ min: -6, max: 6 }), { maxLength: 20, size: 'max' });

  it('the rows are those of the loaded range, in whatever order it was loaded', () => {
    fc.assert(fc.property(chat, fc.nat(), moves, loadsAlike), { numRuns: 300 });
  });

  it('so they are with copies, twins, rewinds and results that come turns after their calls', () => {
    // Most lines name only their neighbours, so that an older page seldom reaches the last turn.
    const back = (usual) =>
      fc.oneof({ weight: 8, arbitrary: fc.constant(usual) }, fc.integer({ min: -1, max: 12 }));
    const makers = [
      () => prompt('a'),
      () => prompt('b'),
      () => chunk('x'),
      () => mux('link', {}),
      (tool) => call(tool),
      (tool) => change(tool, { status: 'completed' }),
      (tool) => ask(tool),
      (tool) => answer(tool, 'no'),
    ];
    const line = fc.record({
      make: fc.oneof(
        { weight: 20, arbitrary: fc.constantFrom(...makers) },
        fc.integer({ min: 0, max: 3 }).map((turns) => () => mux('rollback', { turns })),
      ),
      tool: back(0),
      id: back(0),
      parent: fc.option(back(1), { nil: undefined }),
      hints: fc.constantFrom({}, { form: 'x' }, { form: 'y' }, { midTurn: true }, { amends: true }),
    });
    const recordOf = ({ make, tool, id, parent, hints }, at) => {
      const entry = make(`tool${(at - tool) >> 1}`);
      const links = { id: `id${at - id}`, parent: parent ? `id${at - parent}` : undefined };
      const msg = { ...entry.msg, _meta: { statechat: { ...hints, ...links } } };
      return { ...entry, msg, _meta: { statechat: { line: null } } };
    };
    const transcript = fc
      .array(line, { maxLength: 60, size: 'max' })
      .map((lines) => numbered(lines.map(recordOf)));
    fc.assert(fc.property(transcript, fc.nat(), moves, loadsAlike), { numRuns: 1000 });
  });

  it('nothing that a sloppy agent sends makes it throw', () => {
    const keys = [
      'content',
      'type',
      'text',
      'title',
      'status',
      'entries',
      'locations',
      'path',
      'rawOutput',
      'resource',
      'uri',
      'toolCallId',
      'messageId',
    ];
    const junk = fc.anything({
      key: fc.constantFrom(...keys),
      values: [fc.constantFrom(null, 1, true, '', 'text', 'resource', 'content', 'diff')],
    });
    const kind = fc.constantFrom(
      'agent_message_chunk',
      'user_message_chunk',
      'tool_call',
      'tool_call_update',
      'plan',
      'other',
    );
    const sloppy = fc
      .tuple(kind, fc.dictionary(fc.constantFrom(...keys), junk))
      .map((args) => update(...args));
    fc.assert(
      fc.property(fc.array(sloppy), (entries) =>
        rowsOf(...entries).every(({ text }) => typeof text === 'string'),
      ),
      { numRuns: 500 },
    );
  });
});
