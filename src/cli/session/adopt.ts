import type { Subject } from './subject.js';

export async function adopt(
  { connection, out, sessionId }: Subject,
  { force }: { force?: true },
): Promise<void> {
  const chat = await connection.request('_statechat/adopt', { sessionId, force });
  out.result(chat, chat.name);
  out.note(`Go on with it: statechat attach ${chat.name}`);
}
