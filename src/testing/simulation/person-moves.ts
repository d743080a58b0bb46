import assert from 'node:assert/strict';
import { chatKey } from '../../model/summary.js';
import { begin, CHAT, move, PAGE, TAB } from './move.js';
import { CHATS, PAGES, type Scene, type TabName } from './scene.js';

function send(scene: Scene, name: TabName): void {
  const { tab, chosen } = scene.tab(name);
  // What is typed over was in the composer, though its view may not have been published yet.
  if (tab.view.notice) scene.words.cameBack(tab.view.draft);
  tab.setDraft(scene.words.coin(chosen));
  scene.send(name);
}

/** Begins to read the reply to the tab's last prompt, whatever has become of that. */
function readReply(scene: Scene, name: TabName): void {
  const prompt = scene.tab(name).lastPrompt;
  if (prompt) begin(scene.replies.read(prompt.handle));
}

/** Sends what came back to the composer, unless the composer says that it has landed. */
function sendAgain(scene: Scene, name: TabName, addition: string): void {
  const { tab } = scene.tab(name);
  const { draft, notice } = tab.view;
  if (!draft || !notice || /landed/.test(notice.reason)) return;
  tab.setDraft(draft + addition);
  scene.send(name);
}

/** What people do in their tabs. */
export const TAB_MOVES = {
  show: move([TAB, [...CHAT, 'new']], (scene, tab, chat) => scene.show(tab, chat)),
  showByName: move([TAB, CHAT], (scene, tab, chat) => scene.show(tab, chat, 'name')),
  closeTab: move([TAB], (scene, name) => {
    scene.tabs.get(name)?.tab.close();
    scene.tabs.delete(name);
  }),
  loadOlder: move([TAB], (scene, name) => begin(scene.tab(name).tab.loadOlder())),
  send: move([TAB], send),
  readReply: move([TAB], readReply),
  /** The reply then comes through the tab, for as long as that stays live on the chat. */
  sendAndRead: move([TAB], (scene, name) => {
    send(scene, name);
    readReply(scene, name);
  }),
  sendAgain: move([TAB], (scene, name) => sendAgain(scene, name, '')),
  editAndSend: move([TAB], (scene, name) => sendAgain(scene, name, ' edited')),
  withdraw: move([TAB], (scene, name) => begin(scene.tab(name).lastPrompt?.handle.cancel())),
  stopWaiting: move([TAB], (scene, name) => scene.tab(name).lastPrompt?.waiting.abort()),
  stop: move([TAB], (scene, name) => begin(scene.tab(name).tab.cancel())),
  answer: move([TAB, ['allow', 'deny']], (scene, name, answer) => {
    const { tab } = scene.tab(name);
    begin(tab.answer(`${tab.view.permissions[0]?.permissionId}`, answer));
  }),
  setMode: move([TAB], (scene, name) => begin(scene.tab(name).tab.setMode('plan'))),
  approveAll: move([TAB], (scene, name) => begin(scene.tab(name).tab.setPolicy('approve-all'))),
};

/** What people do to whole pages. The next move that needs a page opens it again. */
export const PAGE_MOVES = {
  hidePage: move([PAGE], (scene, name) => {
    scene.page(name).window.dispatchEvent(new Event('pagehide'));
  }),
  closePage: move([PAGE], (scene, name) => scene.closePage(name)),
  crashPage: move([PAGE], (scene, name) => {
    scene.page(name).isJournalled = false;
    scene.route(name).cut();
    scene.hostRoute(name).cut();
    scene.closePage(name);
  }),
  openWithoutReplay: move([['A']], (scene, name) => {
    scene.closePage(name);
    scene.page(name, { replay: false });
  }),
};

/** Lists, and what changes them. */
export const LIST_MOVES = {
  list: move([PAGE], (scene, name) => {
    const page = scene.page(name);
    const listing = page.client.list({ pageBytes: 1 });
    page.lastList = listing;
    const check = (rows: Awaited<typeof listing>): void => {
      const keys = rows.map(chatKey);
      assert.deepEqual(keys, [...new Set(keys)], 'a list holds each chat once');
      for (const [chat, id] of scene.ids) {
        const isSure = CHATS[chat] === PAGES[name] && chat !== 'file' && !scene.deleted.has(id);
        assert.ok(!isSure || keys.includes(id), `a list holds ${chat}, which was there throughout`);
      }
    };
    listing.then(check, () => {}).catch(scene.world.runtime.onError);
  }),
  watch: move([PAGE], (scene, name) => {
    const page = scene.page(name);
    page.watch?.close();
    page.watch = page.client.watch({ pageBytes: 1 });
  }),
  watchNewest: move([PAGE], (scene, name) => {
    scene.page(name).client.watch({ limit: 1, localOnly: true });
  }),
  closeChat: move([CHAT], (scene, chat) => {
    const sessionId = `${scene.ids.get(chat)}`;
    begin(scene.daemon(CHATS[chat]).request('_acpmux/kill', { sessionId }));
  }),
  deleteChat: move([CHAT], (scene, chat) => {
    const sessionId = `${scene.ids.get(chat)}`;
    scene.deleted.add(sessionId);
    begin(scene.daemon(CHATS[chat]).request('session/delete', { sessionId }));
  }),
};
