import { filter, firstValueFrom, ReplaySubject } from 'rxjs';
import { Rpc } from '../../src/io/rpc.js';

/** A bare JSON-RPC client, for tests of the wire itself. It keeps every notification. */
export function wireClient(channel) {
  const heard = new ReplaySubject();
  const notifications = [];
  let onClosed;
  const closed = new Promise((resolve) => {
    onClosed = resolve;
  });
  const rpc = new Rpc(channel, {
    notification(method, params) {
      notifications.push({ method, params });
      heard.next({ method, params });
    },
    closed: () => onClosed(),
  });
  const request = (method, params = {}) => rpc.request(method, params);
  /** The first such notification, whether it has come yet or not. */
  const notified = async (method, matches = (_params) => true) =>
    (await firstValueFrom(heard.pipe(filter((it) => it.method === method && matches(it.params)))))
      .params;

  return {
    rpc,
    request,
    notified,
    closed,
    all: (method) => notifications.filter((it) => it.method === method).map((it) => it.params),
    record: (kind, matches = (_msg) => true) =>
      notified('_acpmux/event', (it) => it.kind === kind && matches(it.msg)),
    accepted: (promptId) => notified('_acpmux/prompt_accepted', (it) => it.promptId === promptId),
    newChat: async (acpmux = {}, rest = {}) =>
      (await request('session/new', { _meta: { acpmux }, ...rest })).sessionId,
    prompt: (sessionId, text, promptId = undefined, statechat = undefined) =>
      request('session/prompt', {
        sessionId,
        prompt: [{ type: 'text', text }],
        _meta: { acpmux: { promptId }, statechat },
      }),
    info: (sessionId) => request('_acpmux/info', { sessionId }),
    events: async (sessionId, query = {}) =>
      (await request('_acpmux/events', { sessionId, ...query })).events,
  };
}

export const textIn = (records) =>
  records
    .filter((record) => record.kind === 'agent_message_chunk')
    .map((record) => record.msg.params.update.content.text)
    .join('');
