import * as v from 'valibot';
import { PARAMS } from '../params.js';
import type { ChatSummary } from '../summary.js';
import type { ArtifactIndex } from './artifacts.js';
import { ARTIFACT_READ_BYTES, MAX_PATH_CHARS } from './limits.js';

const chat = PARAMS['_acpmux/info'].entries;
const bytes = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export const TRANSCRIPT_PARAMS = {
  /** Goes on with a transcript's chat as a hosted one, under the same id. */
  '_statechat/adopt': v.object({ ...chat, force: v.nullish(v.boolean()) }),
  '_statechat/artifacts': v.object(chat),
  '_statechat/artifact_read': v.object({
    ...chat,
    path: v.pipe(v.string(), v.maxLength(MAX_PATH_CHARS), v.startsWith('/', 'it must be absolute')),
    offset: v.nullish(bytes, 0),
    length: v.nullish(v.pipe(bytes, v.maxValue(ARTIFACT_READ_BYTES)), ARTIFACT_READ_BYTES),
  }),
};

/** A part of an artifact's file. */
export interface ArtifactChunk {
  /** Of the whole file. */
  size: number;
  offset: number;
  /** In base64. */
  data: string;
  eof: boolean;
}

type Params<M extends keyof typeof TRANSCRIPT_PARAMS> = v.InferInput<(typeof TRANSCRIPT_PARAMS)[M]>;

declare module '../wire.js' {
  interface WireMethods {
    '_statechat/adopt': { params: Params<'_statechat/adopt'>; result: ChatSummary };
    '_statechat/artifacts': { params: Params<'_statechat/artifacts'>; result: ArtifactIndex };
    '_statechat/artifact_read': {
      params: Params<'_statechat/artifact_read'>;
      result: ArtifactChunk;
    };
  }
}
