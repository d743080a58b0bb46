import assert from 'node:assert/strict';
import { Fold } from '../../model/fold/fold.js';
import { JOURNAL_PROMPTS, MAX_BACKLOG_BYTES } from '../../model/limits.js';
import type { ChatRecord } from '../../model/record.js';
import type { Row } from '../../model/row.js';
import { type ChatRef, chatKey } from '../../model/summary.js';
import type { SimulatedDaemon } from '../world/simulated-daemon.js';
import { type OpenTab, PAGES, type Scene, TABS, type TabName } from './scene.js';
import { wordsIn } from './words.js';

/** How long a healed world gets to come to rest, in the steps at which it is looked at. */
const RECOVERY_MS = [0, 0, 250, 2000, 2000, 6000, 20_000, 30_000, 60_000, 60_000];

/** The actors that have nothing to do once every tab has closed and every reply has been read. */
const ENDS_WITH_TABS = /^(tab|promptSend|turnReader|tailer|peerFeed):/;

/** Each chat's records, by its id. */
type Logs = Map<string, ChatRecord[]>;

/** What must hold after every move. */
export function checkAlways(scene: Scene): void {
  const { world, words } = scene;
  world.checkErrors();
  const ran = world.daemons.flatMap(({ puppet }) => puppet.prompts).flatMap(wordsIn);
  const again = ran.find((word, at) => ran.indexOf(word) < at && !words.typed.get(word)?.mayRepeat);
  assert.ok(!again, `${again} ran twice`);

  scene.checkNoSendWaitsTooLong();
  assert.ok(world.host.journalled.size <= JOURNAL_PROMPTS, 'the journal is within its bound');
  for (const { backlog } of world.network.routes) {
    assert.ok(backlog <= 1.25 * MAX_BACKLOG_BYTES, `a slow reader has a backlog of ${backlog}`);
  }
  const owners = world.actors.filter((name) => /^(chat|tailer):/.test(name));
  assert.deepEqual(owners, [...new Set(owners)], 'a chat or a file has one actor');
}

/** Ends every fault, and throws unless the world then comes to what a faultless one would be. */
export async function checkAtRest(scene: Scene): Promise<void> {
  const { world } = scene;
  world.heal();
  const { transcript } = scene.daemon('home');
  if (!transcript.messages) transcript.rotate([scene.word('file')]);
  for (const daemon of world.daemons) await daemon.start();
  let unrest: unknown;
  for (const ms of RECOVERY_MS) {
    await world.clock.advance(ms);
    retryByHand(scene);
    await world.clock.advance();
    checkAlways(scene);
    let logs: Logs;
    try {
      logs = await checkAgreement(scene);
    } catch (error) {
      unrest = error;
      continue;
    }
    return checkAfterTabs(scene, logs);
  }
  throw unrest;
}

/** What a person does about an error on the screen, and so that the whole log can be compared. */
function retryByHand(scene: Scene): void {
  for (const [name, { client }] of scene.pages) {
    if (client.connection.state.status === 'refused') scene.closePage(name);
  }
  // A page that opens takes over what closed ones left in the journal.
  if (scene.world.host.journalled.size > 0) {
    for (const { name } of scene.world.daemons)
      scene.page(name === 'home' ? 'spareAtHome' : 'spareAtLab');
  }
  for (const { tab } of scene.tabs.values()) {
    if (tab.view.status === 'failed') tab.select(tab.view.chat);
    else tab.loadOlder().catch(() => {});
  }
}

async function checkAgreement(scene: Scene): Promise<Logs> {
  assert.ok(!scene.isSending, 'every prompt is accepted or handed back');
  for (const { client } of scene.pages.values())
    assert.equal(client.connection.state.status, 'open');
  assert.equal(scene.world.host.journalled.size, 0, 'the journal is empty');

  const logs: Logs = new Map();
  for (const daemon of scene.world.daemons) {
    for (const { sessionId, status } of await listOf(daemon, { localOnly: true })) {
      assert.ok(status !== 'running', 'every turn has ended');
      logs.set(sessionId, await logOf(daemon, sessionId));
    }
  }
  await scene.replies.check(logs);
  for (const [name, open] of scene.tabs) await checkTab(scene, name, open, logs);
  for (const [name, { watch }] of scene.pages) {
    const view = watch?.getSnapshot();
    if (!view || view.status === 'failed') continue;
    const brief = (rows: readonly (ChatRef & { status: string })[]): string[] =>
      rows.map((row) => `${chatKey(row)} ${row.status}`).sort();
    const listed = await listOf(scene.daemon(PAGES[name]), {});
    assert.deepEqual(brief(view.rows), brief(listed), `the list of ${name} is its daemon's`);
    assert.equal(listed.length, logs.size, `the list of ${name} has every chat of the fleet`);
  }
  return logs;
}

/** Closes the tabs alone: closing a page or a daemon would sweep away what they had left behind. */
async function checkAfterTabs(scene: Scene, logs: Logs): Promise<void> {
  const { world } = scene;
  for (const { tab } of scene.tabs.values()) tab.close();
  await world.clock.advance();
  // A send outlives its tab, and may be between two attempts to learn its outcome.
  for (const ms of RECOVERY_MS) {
    if (world.actors.some((name) => name.startsWith('promptSend:'))) await world.clock.advance(ms);
  }
  checkPrompts(scene, logs);
  const attached: string[] = [];
  for (const daemon of world.daemons) {
    for (const row of await listOf(daemon, { localOnly: true })) {
      if (row.attached > 0) attached.push(row.name ?? row.sessionId);
    }
  }
  const actors = world.actors.filter((name) => ENDS_WITH_TABS.test(name));
  const { open, watches } = scene.daemon('home').transcript.files.usage;
  assert.deepEqual(
    { leftByClosedTabs: { actors, attached, files: open + watches } },
    { leftByClosedTabs: { actors: [], attached: [], files: 0 } },
  );
}

function checkPrompts({ words, deleted }: Scene, logs: Logs): void {
  const logged = new Set<string>();
  for (const [chat, records] of logs) {
    const text = JSON.stringify(records);
    words.checkBelongs(text, chat);
    for (const word of wordsIn(text)) logged.add(word);
  }
  for (const [word, { fate, isBack, hasPage }] of words.typed) {
    if (logged.has(word) || deleted.has(`${words.chatOf(word)}`) || fate === 'unknown') continue;
    assert.ok(fate !== 'accepted', `${word} was accepted, and is in no chat's log`);
    const wentWithPage = fate === 'refused' && !hasPage?.();
    assert.ok(isBack || wentWithPage, `${word} is in no chat's log, and was not handed back`);
  }
}

async function checkTab(
  scene: Scene,
  name: TabName,
  { tab: { view }, chosen }: OpenTab,
  logs: Logs,
): Promise<void> {
  if (view.chat === null || (chosen && !logs.has(chosen) && view.status === 'failed')) return;
  assert.equal(view.status, 'live', `${name} is ${view.status}`);
  const chat = `${view.heading?.sessionId}`;
  const fold = new Fold();
  fold.add(logs.get(chat) ?? []);
  const daemon = scene.daemon(PAGES[TABS[name].page]);
  const { pending, _meta } = await daemon.request('_acpmux/info', { sessionId: view.chat });
  for (const { request } of pending) {
    const title = `${request.toolCall.title}`;
    const isAwaited = scene.world.daemons.some(({ puppet }) => puppet.awaitsAnswerTo(title));
    assert.ok(isAwaited, `${name} is asked about ${title}, and no agent waits for the answer`);
  }
  const brief = (row: Row): string =>
    `${row.role} ${row.kind} ${row.text.trimEnd()} ${'status' in row ? row.status : ''}`;
  const { rows, permissions, queue, sends, running } = view;
  // Nothing tells a tab that the file behind an adopted chat's past has been replaced since.
  const isAdopted = chat === scene.ids.get('file') && _meta?.statechat?.source !== 'transcript';
  const ownOf = (all: readonly Row[]): readonly Row[] =>
    isAdopted ? all.filter(({ role, text }) => role === 'user' || text.startsWith('re ')) : all;
  assert.deepEqual(
    {
      name,
      rows: ownOf(rows).map(brief),
      permissions: permissions.map((it) => it.permissionId),
      queue,
      sends,
      running,
    },
    {
      name,
      rows: ownOf(fold.rows).map(brief),
      permissions: pending.map((it) => it.permissionId),
      queue: [],
      sends: [],
      running: false,
    },
  );
  if (_meta?.statechat?.source !== 'transcript') return;
  const texts = rows.map(({ text }) => text);
  assert.deepEqual(texts, scene.daemon('home').transcript.messages, `${name} shows the file`);
}

async function listOf(daemon: SimulatedDaemon, filter: { localOnly?: boolean }) {
  const { sessions } = await daemon.request('_acpmux/sessions', filter);
  return sessions as (ChatRef & { status: string; name?: string; attached: number })[];
}

async function logOf(daemon: SimulatedDaemon, sessionId: string): Promise<ChatRecord[]> {
  const records: ChatRecord[] = [];
  for (let hasMore = true; hasMore; ) {
    const afterSeq = records.at(-1)?.seq ?? 0;
    const page = await daemon.request('_acpmux/events', { sessionId, afterSeq });
    records.push(...page.events);
    hasMore = page.hasMore;
  }
  return records;
}
