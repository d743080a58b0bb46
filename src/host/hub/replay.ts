import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { EVENTS_RECORDS } from '../../model/limits.js';
import { type ChatRecord, isMux, updateOf } from '../../model/record.js';
import { chatKey } from '../../model/summary.js';
import { sendUpdate } from './attachment.js';
import { pageQuery, readPage } from './history.js';
import type { HubConnection } from './hub-connection.js';
import type { Chat, LiveBatch } from './source.js';

function asUpdate(record: ChatRecord): SessionUpdate | undefined {
  if (!isMux(record)) return updateOf(record);
  if (record.kind !== 'user_message' || typeof record.msg.text !== 'string') return undefined;
  return { sessionUpdate: 'user_message_chunk', content: { type: 'text', text: record.msg.text } };
}

/** Serves `session/load`: all of a chat, as fast as the client reads, and then its live updates. */
export async function replay(chat: Chat, connection: HubConnection): Promise<void> {
  const { sessionId } = chat.ref;
  const all = pageQuery(
    { sessionId, kinds: ['transcript'] },
    { limit: EVENTS_RECORDS, backwards: false },
  );
  let arrived: LiveBatch[] = [];
  let afterSeq = 0;
  connection.detach(chatKey(chat.ref));
  const watching = chat
    .follow(true)
    .subscribe({ next: (batch) => arrived.push(batch), error: () => {} });
  try {
    for (let hasMore = true; hasMore; ) {
      const page = await connection.bulky(() => {
        // What came before this read began is in this page or a later one.
        arrived = [];
        return readPage(chat, { ...all, afterSeq, joined: true }, connection.signal);
      });
      for (const record of page.events) {
        const update = asUpdate(record);
        if (update) sendUpdate(connection, chat.ref, record, update, true);
        afterSeq = record.seq;
      }
      hasMore = page.hasMore;
    }
    const attachment = connection.attach(chat, { style: 'updates', visible: true });
    for (const { epoch, records, apart } of arrived) {
      const unseen = (apart?.() ?? records).filter(({ seq }) => seq > afterSeq);
      if (unseen.length > 0) attachment.deliver({ epoch, records: unseen });
    }
  } finally {
    watching.unsubscribe();
  }
}
