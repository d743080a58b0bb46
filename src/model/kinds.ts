import type { ChatRecord } from './record.js';

export type KindFilter = (record: Pick<ChatRecord, 'dir' | 'kind'>) => boolean;

/** Kinds that describe a chat's state, and that the `transcript` group therefore leaves out. */
const STATE_KINDS = new Set([
  'usage_update',
  'available_commands_update',
  'current_mode_update',
  'config_option_update',
  'status',
  'turn_end',
  'turn_error',
  'renamed',
  'policy',
  'created',
]);

/** What a reader needs to keep both a chat's rows and its detail current. */
export const TAB_KINDS: readonly string[] = ['transcript', ...STATE_KINDS];

/** Reads the wire's `kinds`: exact kinds, or the groups all, mux, wire and transcript. */
export function kindFilter(kinds: readonly string[] | null | undefined): KindFilter {
  const wanted = new Set(kinds);
  if (wanted.size === 0 || wanted.has('all')) return () => true;
  return ({ dir, kind }) =>
    wanted.has(kind) ||
    wanted.has(dir === 'mux' ? 'mux' : 'wire') ||
    (wanted.has('transcript') && !STATE_KINDS.has(kind) && !kind.endsWith('.replay'));
}
