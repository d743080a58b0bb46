import { ErrorCode, invalidParams, StatechatError } from '../../model/errors.js';
import { MAX_BACKLOG_BYTES } from '../../model/limits.js';
import { transcriptError } from '../../model/transcript/errors.js';
import { START_STEPS } from '../world/puppet.js';
import { begin, CHAT, DAEMON, move, PAGE, ROUTE } from './move.js';
import { CHATS, type PageName, type Scene } from './scene.js';

const DIRECTION = ['up', 'down'] as const;
const GATE = ['shut', 'open', 'letOne'] as const;
const WAITS_MS = [
  '1',
  '125',
  '250',
  '2000',
  '3000',
  '9999',
  '10000',
  '15000',
  '30000',
  '60000',
] as const;
const METHODS = [
  '_acpmux/attach',
  '_acpmux/detach',
  '_acpmux/events',
  '_acpmux/info',
  '_acpmux/sessions',
  '_acpmux/watch',
  '_statechat/adopt',
  '_statechat/lines',
  'session/new',
  'session/prompt',
] as const;

const FLOOD_CHARS = MAX_BACKLOG_BYTES / 8;

const outOfOrder = (): Error =>
  new StatechatError('internal', 'Out of order.', { code: ErrorCode.internal });

export const TIME_MOVES = {
  wait: move([WAITS_MS], ({ world }, ms) => world.clock.advance(Number(ms))),
};

export const NETWORK_MOVES = {
  hold: move([ROUTE, DIRECTION], (scene, from, way) => scene.route(from).hold(way)),
  holdAtPrompt: move([ROUTE], (scene, from) => scene.route(from).hold('up', 'session/prompt')),
  holdAt: move([ROUTE, METHODS], (scene, from, method) => scene.route(from).hold('up', method)),
  deliverOne: move([ROUTE, DIRECTION], (scene, from, way) => scene.route(from).deliverOne(way)),
  release: move([ROUTE], (scene, from) => scene.route(from).release()),
  releaseOnly: move([ROUTE, DIRECTION], (scene, from, way) => scene.route(from).release(way)),
  congest: move([ROUTE], (scene, from) => scene.route(from).congest(MAX_BACKLOG_BYTES + 1)),
  cut: move([ROUTE], (scene, from) => scene.route(from).cut()),
  strand: move([ROUTE], (scene, from) => scene.route(from).strand()),
  land: move([ROUTE], (scene, from) => scene.route(from).landStranded()),
  partition: move([ROUTE, ['refusing', 'stalling', 'rejecting']], (scene, from, how) => {
    const route = scene.route(from);
    const rejection = new StatechatError('unauthenticated', 'The token was refused.');
    if (how === 'stalling') route.stallDials();
    else route.refuseDials(how === 'rejecting' ? rejection : undefined);
    route.cut();
  }),
  heal: move([ROUTE], (scene, from) => scene.route(from).heal()),
};

/** A daemon that answers wrongly, or as another implementation might. */
export const ANSWER_MOVES = {
  shortPage: move(
    [ROUTE, ['_acpmux/attach', '_acpmux/events', '_acpmux/watch']],
    (scene, from, method) =>
      scene
        .route(from)
        .tamperWithNext(`"method":"${method}"`, (frame) =>
          frame.replace(/"limit":\d+/, '"limit":1'),
        ),
  ),
  skipAcceptance: move([ROUTE], (scene, from) =>
    scene.route(from).tamperWithNext('"method":"_acpmux/prompt_accepted"', () => undefined),
  ),
  lagWatch: move([ROUTE], (scene, from) => {
    const lagged = { jsonrpc: '2.0', method: '_acpmux/lagged', params: { watch: true } };
    scene.route(from).tamperWithNext('"recordKind"', () => JSON.stringify(lagged));
  }),
  refuseSeq: move([ROUTE, ['_acpmux/attach', '_acpmux/events']], (scene, from, method) =>
    scene.route(from).answerNext(method, invalidParams('cursor_future', 'cursor_future')),
  ),
  refuseNext: move([ROUTE, METHODS], (scene, from, method) =>
    scene.route(from).answerNext(method, outOfOrder()),
  ),
  refuseCursor: move([ROUTE], (scene, from) => {
    scene
      .route(from)
      .answerNext('_acpmux/sessions', invalidParams('list.bad_cursor', 'Bad cursor.'));
  }),
  sendCursor: move([ROUTE], (scene, from) =>
    scene.route(from).answerNext('_acpmux/sessions', { sessions: [], nextCursor: 'again' }),
  ),
};

/** The page's route to its host, on which a fault may keep a prompt out of the journal. */
function unsureHost(scene: Scene, page: PageName) {
  scene.page(page).isJournalled = false;
  return scene.hostRoute(page);
}

export const HOST_MOVES = {
  stallHost: move([PAGE], (scene, page) => scene.hostRoute(page).hold('down')),
  releaseHost: move([PAGE], (scene, page) => scene.hostRoute(page).release()),
  loseHost: move([PAGE], (scene, page) => unsureHost(scene, page).cut()),
};

export const DAEMON_MOVES = {
  crash: move([DAEMON], (scene, name) => scene.daemon(name).crash()),
  shutDown: move([DAEMON], (scene, name) => {
    scene.daemon(name).stop().catch(scene.world.runtime.onError);
  }),
  start: move([DAEMON], (scene, name) => scene.daemon(name).start()),
  crashAndStart: move([DAEMON], async (scene, name) => {
    await scene.daemon(name).crash();
    await scene.daemon(name).start();
  }),
  /** Its agent is in the middle of asking for permission. */
  shutDownAsked: move([CHAT], (scene, chat) => {
    scene.agent(chat)?.ask(scene.word(chat));
    scene.daemon(CHATS[chat]).stop().catch(scene.world.runtime.onError);
  }),
  commits: move([DAEMON, GATE], (scene, name, how) => scene.daemon(name).commits[how]()),
};

export const PEER_MOVES = {
  addPeerAgain: move([['lab']], (scene, name) => {
    begin(scene.daemon('home').request('_acpmux/peer_add', { name, url: `wss://${name}` }));
  }),
};

/** With `nats` in a script, its daemons find each other through NATS. */
export const NATS_MOVES = {
  nats: move([['stall', 'heal', 'fail', 'restartEmpty', 'goDown', 'mute']], ({ world }, how) =>
    world.nats[how](),
  ),
  listenAnew: move([DAEMON], (scene, name) => scene.daemon(name).listenAnew()),
};

export const AGENT_MOVES = {
  slowTurns: move([DAEMON, ['heeding', 'deaf']], (scene, name, how) => {
    Object.assign(scene.daemon(name).puppet, { replies: false, heedsCancel: how === 'heeding' });
  }),
  say: move([CHAT], (scene, chat) => scene.agent(chat)?.say(scene.word(chat))),
  ask: move([CHAT], (scene, chat) => scene.agent(chat)?.ask(scene.word(chat))),
  endTurn: move([CHAT], (scene, chat) => scene.agent(chat)?.end()),
  failTurn: move([CHAT], (scene, chat) => scene.agent(chat)?.fail(outOfOrder())),
  die: move([CHAT], (scene, chat) => scene.agent(chat)?.die()),
  agentStart: move([DAEMON, START_STEPS, ['shut', 'open']], (scene, name, step, how) =>
    scene.daemon(name).puppet.gates[step][how](),
  ),
  failStart: move([DAEMON, START_STEPS, ['broken', 'loggedOut']], (scene, name, step, how) => {
    const loggedOut = new StatechatError('auth', 'Authentication required');
    scene.daemon(name).puppet.gates[step].failOne(how === 'broken' ? outOfOrder() : loggedOut);
  }),
  agentExit: move([DAEMON, ['shut', 'open']], (scene, name, how) =>
    scene.daemon(name).puppet.exit[how](),
  ),
};

const transcriptOf = (scene: Scene) => scene.daemon('home').transcript;

export const FILE_MOVES = {
  append: move([], (scene) => {
    if (transcriptOf(scene).messages) transcriptOf(scene).append(scene.word('file'));
  }),
  rotate: move([], (scene) => transcriptOf(scene).rotate([scene.word('file')])),
  truncate: move([], (scene) => {
    if (transcriptOf(scene).messages) transcriptOf(scene).rewrite([scene.word('file')]);
  }),
  remove: move([], (scene) => transcriptOf(scene).remove()),
  reads: move([GATE], (scene, how) => transcriptOf(scene).reads[how]()),
  failRead: move(
    [
      ['changed', 'unreadable'],
      ['reads', 'counts'],
    ],
    (scene, how, gate) => {
      const transcript = transcriptOf(scene);
      transcript[gate].failOne(transcriptError(how, transcript.path));
    },
  ),
};

/** Too slow to draw at random. Scripts that are written by hand use them. */
export const HEAVY_MOVES = {
  rotateLong: move([], (scene) => {
    transcriptOf(scene).rotate([scene.word('file'), scene.word('file')], { long: true });
  }),
  appendLong: move([], (scene) => {
    transcriptOf(scene).pad();
    transcriptOf(scene).append(scene.word('file'));
  }),
  /** More than one read or one page holds. */
  appendMany: move([], (scene) => {
    transcriptOf(scene).append(...Array.from({ length: 600 }, () => scene.word('file')));
  }),
  flood: move([CHAT], async (scene, chat) => {
    for (let sent = 0; sent < 1.5 * MAX_BACKLOG_BYTES; sent += FLOOD_CHARS) {
      scene.agent(chat)?.say(scene.word(chat).padEnd(FLOOD_CHARS));
      await scene.world.clock.advance();
    }
  }),
};
