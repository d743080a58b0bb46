import fc from 'fast-check';
import {
  AGENT_MOVES,
  ANSWER_MOVES,
  DAEMON_MOVES,
  FILE_MOVES,
  HOST_MOVES,
  NATS_MOVES,
  NETWORK_MOVES,
  PEER_MOVES,
} from '../../../src/testing/simulation/fault-moves.js';
import { MOVES } from '../../../src/testing/simulation/parse-script.js';
import { LIST_MOVES, PAGE_MOVES, TAB_MOVES } from '../../../src/testing/simulation/person-moves.js';
import { FLEET_ARGUMENTS } from '../../../src/testing/simulation/run-script.js';

const MAX_MOVES = 30;

/** What a schedule is about. One that could do anything would seldom do enough of one thing. */
interface Theme {
  /** A move that is named several times is drawn that much more often. */
  moves: string[];
  /** Arguments that are never drawn. */
  without: string[];
  /** Ways to begin, one of which is drawn, for a situation that chance would seldom set up. */
  openings?: string[];
}

const all = (...groups: object[]): string[] => groups.flatMap((group) => Object.keys(group));
const often = (times: number, ...moves: string[]): string[] => Array(times).fill(moves).flat();

/** A daemon that refuses a detach stays attached through no fault of the client's. */
const NEVER_DRAWN = ['A0', '_acpmux/detach'];
const ALONE = [...FLEET_ARGUMENTS, 'file'];
const ONE_TAB = ['A2', 'B', 'B1', 'b'];
const SENDS = [
  ...often(4, 'send', 'wait'),
  ...often(2, 'sendAgain', 'editAndSend', 'readReply'),
  'sendAndRead',
  'show',
  'withdraw',
];

const THEMES: Theme[] = [
  {
    moves: [
      ...often(3, 'nats', 'wait', 'show'),
      ...all(NATS_MOVES, DAEMON_MOVES),
      'send',
      'say',
      'watch',
      'closeTab',
      'deleteChat',
      'cut',
      'partition',
      'heal',
    ],
    without: [...ONE_TAB, 'file'],
  },
  {
    moves: [...SENDS, ...all(NETWORK_MOVES), 'crashAndStart', 'commits'],
    without: [...ALONE, ...ONE_TAB],
  },
  { moves: [...SENDS, ...all(NETWORK_MOVES, PAGE_MOVES, HOST_MOVES), 'closeTab'], without: ALONE },
  {
    moves: [
      ...often(3, 'send', 'stop', 'wait'),
      ...all(AGENT_MOVES, DAEMON_MOVES),
      'answer',
      'sendAndRead',
      'readReply',
      'withdraw',
      'setMode',
      'closeChat',
    ],
    without: [...ALONE, ...ONE_TAB],
  },
  {
    moves: [
      ...often(4, 'show', 'say'),
      ...all(TAB_MOVES, HOST_MOVES, NETWORK_MOVES),
      'ask',
      'wait',
      'deleteChat',
    ],
    without: ALONE,
  },
  {
    moves: [
      ...often(4, 'show'),
      ...often(2, ...all(FILE_MOVES)),
      'closeTab',
      'send',
      'wait',
      'cut',
      'hold',
      'release',
      'watch',
    ],
    without: [...FLEET_ARGUMENTS, 'a', 'new'],
  },
  {
    moves: [
      ...SENDS,
      ...often(3, 'show'),
      ...all(NETWORK_MOVES, DAEMON_MOVES, PEER_MOVES),
      'say',
      'ask',
      'answer',
      'slowTurns',
      'watch',
    ],
    without: [...ONE_TAB, 'file', 'new'],
  },
  {
    moves: [
      ...often(4, 'say', 'say', 'show'),
      ...often(2, 'sendAndRead', 'readReply', 'wait', 'cut'),
      'send',
      'endTurn',
      'shortPage',
      'skipAcceptance',
      'refuseNext',
      'hold',
      'release',
      'congest',
      'partition',
      'heal',
      'stop',
      'closeTab',
      'crashAndStart',
      'deleteChat',
    ],
    without: [...ONE_TAB, 'C', 'C1', 'file'],
    openings: [
      'slowTurns home heeding; show A1 a; sendAndRead A1',
      'slowTurns lab heeding; show A1 remote; sendAndRead A1',
    ],
  },
  {
    moves: [
      ...all(LIST_MOVES, LIST_MOVES, NETWORK_MOVES, ANSWER_MOVES),
      'send',
      'show',
      'wait',
      'crashAndStart',
    ],
    without: ONE_TAB,
  },
  {
    moves: [
      ...SENDS,
      ...all(
        TAB_MOVES,
        PAGE_MOVES,
        LIST_MOVES,
        NETWORK_MOVES,
        ANSWER_MOVES,
        HOST_MOVES,
        DAEMON_MOVES,
        AGENT_MOVES,
        FILE_MOVES,
      ),
    ],
    without: [],
  },
];

/** Most moves wait for the last one's effects. The rest land somewhere in the middle of them. */
const haste = fc.oneof(
  { weight: 3, arbitrary: fc.constant('') },
  {
    weight: 1,
    arbitrary: fc.constantFrom(0, 1, 2, 3, 5, 8, 13, 21, 34).map((ticks) => `+${ticks}`),
  },
);

function scriptsOf({ moves, without, openings = [''] }: Theme): fc.Arbitrary<string> {
  const lines = moves.map((name) => {
    const choices = (MOVES[name]?.choices ?? []).map((values) =>
      fc.constantFrom(...values.filter((value) => ![...without, ...NEVER_DRAWN].includes(value))),
    );
    return fc.tuple(...choices, haste).map((args) => [name, ...args].join(' ').trim());
  });
  const rest = fc.array(fc.oneof(...lines), { maxLength: MAX_MOVES, size: 'max' });
  return fc
    .tuple(fc.constantFrom(...openings), rest)
    .map((script) => script.flat().filter(Boolean).join('; '));
}

/** Random scripts, which shrink by losing moves and by simplifying those that are left. */
export const schedules: fc.Arbitrary<string> = fc.oneof(...THEMES.map(scriptsOf));
