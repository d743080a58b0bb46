import { blankSummary } from '../../../src/model/summary.js';

const WORDS =
  'the build reads each file once and writes what changed to the cache before it exits ';

/** Prose of this many characters that differs for each seed. */
export function prose(chars, seed) {
  return `${seed} ${WORDS.repeat(Math.ceil(chars / WORDS.length))}`.slice(0, chars);
}

export function summary(sessionId, fields = {}) {
  const known = { sessionId, name: sessionId, harness: 'bot', family: 'bot', cwd: '/projects/app' };
  const blank = blankSummary({ ...known, createdAt: 1_700_000_000_000 });
  return { ...blank, title: `Chat ${sessionId}`, lastSeq: 1, stateSeq: 1, ...fields };
}

/** Chats with a 3 KB preview and a 3.3 KB tool list each. Every host uses the same ids. */
export function heavyChats(count, fields = {}, seed = '', first = 0) {
  return Array.from({ length: count }, (_, at) => first + at).map((n) =>
    summary(`chat-${n}`, {
      updatedAt: 1_700_000_000_000 + ((n * 7919) % 100_003),
      preview: prose(3000, `${seed}${n}`),
      tools: Array.from({ length: 30 }, (_, tool) => ({
        name: `tool_${tool}`,
        description: prose(75, `${seed}${n}.${tool}`),
      })),
      ...fields,
    }),
  );
}

/** Follows `nextCursor` as any client of the wire would, and gives each reply. */
export async function pagesOf(request, method, params = {}, betweenPages = () => {}) {
  const pages = [await request(method, params)];
  const next = method === '_acpmux/watch' ? '_acpmux/sessions' : method;
  while (pages.at(-1).nextCursor) {
    await betweenPages();
    pages.push(await request(next, { ...params, cursor: pages.at(-1).nextCursor }));
  }
  return pages;
}

export const rowsOf = (pages) => pages.flatMap((page) => page.sessions);
export const keysOf = (rows) =>
  rows.map(({ peer, sessionId }) => (peer ? `${peer}/${sessionId}` : sessionId));
export const tinyPages = (pageBytes = 1) => ({ _meta: { statechat: { pageBytes } } });
