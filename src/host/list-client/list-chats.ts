import type { Connection } from '../../actors/connection.js';
import { cancelWalk, type ListQuery, startFleetWalk } from '../../actors/fleet-walk.js';
import type { Runtime } from '../../actors/runtime.js';
import { filledOut, type ListedChat } from '../../model/list/listed.js';
import { byRecency } from '../../model/list/selection.js';

export interface ListOptions extends ListQuery {
  signal?: AbortSignal;
  /** Given each page's rows as they arrive, in no set order. */
  onPage?(rows: ListedChat[]): void;
}

/** Every chat that passes the filter, newest first, however many pages that takes. */
export function listChats(
  connection: Connection,
  runtime: Runtime,
  { signal, onPage, ...query }: ListOptions = {},
): Promise<ListedChat[]> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const pages: ListedChat[][] = [];
    const cancel = (): void => cancelWalk(walk);
    const walk = startFleetWalk({
      connection,
      runtime,
      id: 'list',
      query,
      live: false,
      reader: {
        page(rows) {
          const chats = rows.map(filledOut);
          pages.push(chats);
          onPage?.(chats);
        },
        ended(error) {
          signal?.removeEventListener('abort', cancel);
          if (signal?.aborted || error) reject(error ?? signal?.reason);
          else resolve(pages.flat().sort(byRecency).slice(0, query.limit));
        },
      },
    });
    signal?.addEventListener('abort', cancel);
  });
}
