import * as v from 'valibot';
import type { ChatRef, ChatStatus, ChatSummary } from '../summary.js';
import { MAX_CURSOR_CHARS, MAX_WAITED_CHATS } from './limits.js';

/** The wire takes null and the empty string to mean that a param is not set. */
function unsettable<S extends v.GenericSchema>(schema: S) {
  const blankless = v.pipe(
    v.custom<v.InferInput<S> | null | undefined>(() => true),
    v.transform((value): unknown => (value === '' || value === null ? undefined : value)),
    v.optional(schema),
  );
  return v.optional(blankless);
}

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const positive = v.pipe(count, v.minValue(1));

const paging = {
  cursor: unsettable(v.pipe(v.string(), v.maxLength(MAX_CURSOR_CHARS))),
  _meta: v.nullish(
    v.object({
      statechat: v.nullish(
        v.object({
          /** Asks for pages smaller than the most that the wire allows. */
          pageBytes: v.optional(positive),
          /** On a watch: leave out the chats of the daemon's own peers. */
          localOnly: v.optional(v.boolean()),
        }),
      ),
    }),
  ),
};

const rows = { ...paging, limit: unsettable(positive), withTools: unsettable(v.boolean()) };

const selection = {
  peer: unsettable(v.string()),
  status: unsettable(v.string()),
  excludeStatus: unsettable(v.array(v.string())),
  localOnly: unsettable(v.boolean()),
  orderBy: unsettable(v.literal('sessionId')),
};

/** The params that `_acpmux/sessions` takes and `_acpmux/watch` refuses. */
export const SELECTION_PARAMS = Object.keys(selection) as (keyof typeof selection)[];

export const WAIT_CONDITIONS = ['ready', 'permission', 'closed', 'done', 'running'] as const;
export type WaitCondition = (typeof WAIT_CONDITIONS)[number];

/** The params of each list method. Unknown fields are ignored. */
export const LIST_PARAMS = {
  '_acpmux/sessions': v.object({ ...rows, ...selection }),
  '_acpmux/watch': v.object({ ...rows, ...selection, enabled: unsettable(v.boolean()) }),
  'session/list': v.object({ ...paging, cwd: unsettable(v.string()) }),
  '_acpmux/wait': v.object({
    ...paging,
    sessions: unsettable(v.pipe(v.array(v.string()), v.maxLength(MAX_WAITED_CHATS))),
    until: unsettable(v.array(v.picklist(WAIT_CONDITIONS))),
    all: unsettable(v.boolean()),
    afterSeq: unsettable(v.record(v.string(), count)),
    timeoutMs: unsettable(count),
  }),
};

export type ListMethod = keyof typeof LIST_PARAMS;
export type ListParams<M extends ListMethod> = v.InferOutput<(typeof LIST_PARAMS)[M]>;

/** Says how large a row was that no page can hold. */
export interface Omission {
  bytes: number;
  reason: 'too_large';
}

/** Stands in for a row that no page can hold. */
export interface ChatStub extends ChatRef {
  updatedAt: number;
  status: ChatStatus;
  omitted: Omission;
}

export interface ListPage {
  sessions: (ChatSummary | ChatStub)[];
  /** Absent or null on the last page. */
  nextCursor?: string | null;
}

export interface AcpListPage {
  sessions: {
    sessionId: string;
    cwd: string;
    title: string | null;
    updatedAt: string;
    _meta: { acpmux: ChatSummary | ChatStub };
  }[];
  nextCursor?: string;
}

/** A chat that was waited for. `missing` says that it was deleted meanwhile. */
export type WaitedChat = (ChatSummary | ChatStub) & {
  resolved: boolean;
  matched: WaitCondition[];
  missing?: true;
};

export interface WaitPage {
  sessions: WaitedChat[];
  /** Those of this page's `sessions` that met a condition. */
  resolved: WaitedChat[];
  timedOut: boolean;
  /** Send the same params again with this as `cursor`, and the next page comes at once. */
  nextCursor?: string;
}

type Served<M extends ListMethod, Result> = {
  params: v.InferInput<(typeof LIST_PARAMS)[M]>;
  result: Result;
};

declare module '../wire.js' {
  interface WireMethods {
    '_acpmux/sessions': Served<'_acpmux/sessions', ListPage>;
    '_acpmux/watch': Served<'_acpmux/watch', ListPage>;
    'session/list': Served<'session/list', AcpListPage>;
    '_acpmux/wait': Served<'_acpmux/wait', WaitPage>;
  }
}
