import type { Runtime } from '../../actors/runtime.js';
import { RawJson } from '../../io/rpc.js';
import { invalidParams } from '../../model/errors.js';
import type { RowFormat } from '../../model/list/pager.js';
import { LIST_PARAMS, type ListParams, SELECTION_PARAMS } from '../../model/list/wire.js';
import { parseParams } from '../../model/params.js';
import { arrayOf, measureJson, type Spliced, spliced } from '../../model/spliced.js';
import type { Caller, Chat, MethodTable } from '../hub/source.js';
import { ListIndex } from './list-index.js';
import { acpFormat, type ListRow, type RowView, summaryFormat } from './list-row.js';
import { Pacer, type Sliced } from './pacer.js';
import { type PageQuery, readPage } from './read-page.js';
import type { ListSource } from './row-source.js';
import { waitReply } from './wait-reply.js';
import { type Walk, walkFor } from './walks.js';
import { Watchers } from './watchers.js';

export interface ListsOptions {
  /** Where two have the same chat, the earlier one's row is listed. */
  sources: readonly ListSource[];
  /** Finds the one chat that a key names, or throws. */
  resolve(key: string): Promise<Chat>;
  runtime: Runtime;
}

export interface Lists {
  methods: MethodTable;
  index: ListIndex;
  close(): void;
}

/** Any caller on the network may be another machine's daemon, which would keep what it is sent. */
function viewFor(caller: Caller, withTools = false): RowView {
  return { masked: caller.origin === 'remote', withTools };
}

/** Serves every method whose reply grows with the fleet. */
export function createLists({ sources, resolve, runtime: { clock } }: ListsOptions): Lists {
  const pacer = new Pacer();
  const index = new ListIndex(sources, clock, pacer);
  const watchers = new Watchers(index, resolve);

  const reply = (caller: Caller, job: Sliced<Spliced>): Promise<RawJson> =>
    caller.bulky(async () => new RawJson(await pacer.run(job, caller.signal)));

  function* listReply(query: PageQuery<Spliced>): Sliced<Spliced> {
    const { items, nextCursor } = yield* readPage({ index, pacer }, query);
    const cursor = spliced`,"nextCursor":${measureJson(nextCursor ?? null)}`;
    return spliced`{"sessions":${arrayOf(items)}${nextCursor || query.bounds.limit ? cursor : ''}}`;
  }

  async function list(
    caller: Caller,
    params: ListParams<'_acpmux/sessions'> & { cwd?: string },
    walk: Walk,
    format: RowFormat<ListRow>,
  ): Promise<RawJson> {
    const { limit, cwd } = params;
    const keeps = (row: ListRow) => !cwd || row.cwd === cwd;
    const bounds = { limit, pageBytes: params._meta?.statechat?.pageBytes };
    await index.load(params);
    return reply(caller, listReply({ walk, filter: params, keeps, format, bounds }));
  }

  const methods: MethodTable = {
    '_acpmux/sessions'(given, caller) {
      const params = parseParams(LIST_PARAMS['_acpmux/sessions'], given);
      if (params.orderBy && !params.localOnly) {
        const message = 'orderBy needs localOnly, because two hosts may use the same sessionId.';
        throw invalidParams('params.invalid', message);
      }
      const format = summaryFormat(viewFor(caller, params.withTools));
      return list(caller, params, walkFor(params), format);
    },

    '_acpmux/watch'(given, caller) {
      const params = parseParams(LIST_PARAMS['_acpmux/watch'], given);
      const refused = SELECTION_PARAMS.find((name) => params[name]);
      if (refused) {
        const message = `A watch covers every chat, so it takes no ${refused}. Use _acpmux/sessions.`;
        throw invalidParams('params.invalid', message);
      }
      const walk = walkFor(params);
      const view = viewFor(caller, params.withTools);
      const localOnly = params._meta?.statechat?.localOnly ?? false;
      if (params.enabled === false) watchers.remove(caller);
      else watchers.add(caller, { ...view, localOnly });
      return list(caller, { ...params, localOnly }, walk, summaryFormat(view));
    },

    'session/list'(given, caller) {
      const params = parseParams(LIST_PARAMS['session/list'], given);
      return list(caller, params, walkFor(params), acpFormat(viewFor(caller)));
    },

    async '_acpmux/wait'(given, caller, signal) {
      const params = parseParams(LIST_PARAMS['_acpmux/wait'], given);
      const context = { index, pacer, resolve, clock, signal };
      return reply(caller, await waitReply(params, viewFor(caller), context));
    },
  };

  return { methods, index, close: () => index.close() };
}
