import type { Command } from 'commander';
import type { Connection } from '../../actors/connection.js';
import { listChats } from '../../host/list-client/index.js';
import { hasReason } from '../../model/errors.js';
import { type ChatDetail, chatKey } from '../../model/summary.js';
import { describeRequest } from '../chat/permission-text.js';
import { cliRuntime, withConnection } from '../daemon/connection.js';
import type { Output } from '../output.js';

async function waitingChats(connection: Connection): Promise<ChatDetail[]> {
  const listed = await listChats(connection, cliRuntime, { status: 'waiting' });
  const details = listed.map((chat) =>
    connection.request('_acpmux/info', { sessionId: chatKey(chat) }).catch((error: unknown) => {
      // It was deleted, or its host went down, since the list was read.
      if (hasReason(error, 'session.not_found', 'peer_unreachable')) return [];
      throw error;
    }),
  );
  return (await Promise.all(details)).flat();
}

export default function pending(command: Command, out: Output): void {
  command.action(async () => {
    const chats = await withConnection(waitingChats);
    const requests = chats.flatMap(({ sessionId, peer, name, pending }) =>
      pending.map((request) => ({ sessionId, peer, name, ...request })),
    );
    const texts = requests.map(
      ({ name, permissionId, request }) => `${name}  ${permissionId}\n${describeRequest(request)}`,
    );
    out.result({ pending: requests }, texts.join('\n\n'));
    out.note(
      requests.length > 0
        ? 'Answer with `statechat session allow NAME` or `statechat session deny NAME`.'
        : 'Nothing is waiting for permission.',
    );
  });
}
