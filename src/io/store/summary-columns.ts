import type { ChatStatus, ChatSummary } from '../../model/summary.js';
import { parseStored } from './store-error.js';

/** A summary as it is stored. */
export interface SummaryColumns {
  status: ChatStatus;
  /** The JSON of the rest, without `attached`, which no restart outlives. */
  summary: string;
}

export function toColumns({ status, attached: _, ...rest }: ChatSummary): SummaryColumns {
  return { status, summary: JSON.stringify(rest) };
}

export function fromColumns({ status, summary }: SummaryColumns, attached = 0): ChatSummary {
  return Object.assign(parseStored<ChatSummary>(summary), { status, attached });
}
