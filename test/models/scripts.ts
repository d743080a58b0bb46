const repeat = (times, moves) => Array(times).fill(moves).join('; ');
/** Leaves chat `a` without its agent, so that the next prompt starts one. */
const COLD = 'show A1 a; setMode A1; die a';
const TURN = 'slowTurns home heeding; send A1';
const REMOTE_TURN = 'show A1 remote; slowTurns lab heeding; send A1';
/** The last prompt fails after so many seconds, and not a moment sooner. */
const failsAfter = (seconds) =>
  `wait ${seconds * 1000 - 1}; result A1 pending; wait 1; result A1 rejected`;

/** Situations that random schedules reach too seldom for the quick set to rely on. */
export const CORNERS = {
  // Agents
  'an agent fails to initialize': `${COLD}; failStart home initialize broken; send A1; result A1 rejected`,
  'an agent hangs in initialize': `${COLD}; agentStart home initialize shut; send A1; ${failsAfter(60)}`,
  'an agent has lost its session': `${COLD}; failStart home session/resume broken; send A1; sees A1 contextLost; result A1 resolved`,
  'an agent is logged out': `${COLD}; failStart home session/resume loggedOut; send A1; result A1 rejected; seesNo A1 contextLost`,
  'an agent hangs while it restores': `${COLD}; agentStart home session/resume shut; send A1; ${failsAfter(300)}`,
  'an agent cannot make a session':
    'show A1 new; failStart home session/new broken; send A1; sees A1 notSent',
  'an agent hangs while it makes a session': `show A1 new; agentStart home session/new shut; send A1; ${failsAfter(60)}`,
  'an agent refuses its mode': `${COLD}; failStart home session/set_mode loggedOut; send A1`,
  'an agent hangs while it takes its mode': `${COLD}; agentStart home session/set_mode shut; send A1; ${failsAfter(60)}`,
  'idle agents go, and one that will not is killed':
    'agentExit home shut; wait 1800000; actors agent 2; wait 3000; actors chat 0; send A1; sees A1 reply',
  'an agent asks as it is told to go': 'show A1 a; closeChat a +0; ask a; seesNo A1 asking',
  'an agent asks as its daemon shuts down':
    'show A1 a; shutDownAsked a; start home; wait 250; seesNo A1 asking',
  'the policy answers': 'approveAll A1; ask a; seesNo A1 asking',
  'a turn fails': `${TURN}; failTurn a; result A1 rejected; seesNo A1 running`,
  'a queued prompt is withdrawn': `${TURN}; send A1; sees A1 queue; withdraw A1; seesNo A1 queue; sees A1 running`,
  'a chat is closed with a queue': `${TURN}; ask a; send A1; closeChat a; seesNo A1 queue; seesNo A1 asking; seesNo A1 running`,
  'a daemon shuts down with a queue': `${TURN}; send A1; shutDown home; start home; wait 2000; sees A1 running; seesNo A1 queue`,

  // Links
  'a token is refused':
    'show A1 a; partition A rejecting; send A1; wait 250; link A refused; sees A1 failed; sees A1 notSent',
  'a greeting gets no answer':
    'hold A down; show A1 a; wait 14999; link A connecting; wait 1; link A reconnecting',
  'a dial gets no answer':
    'partition A stalling; link A connecting; wait 14999; link A connecting; wait 1; link A reconnecting',
  'a link dies in silence':
    'show A1 a; hold A down; wait 14999; link A open; wait 1; sees A1 offline',
  'a link drops while a tab opens':
    'holdAt A _acpmux/attach; show A1 a; cut A; sees A1 opening; release A; wait 125; sees A1 live',

  // Prompts
  'a prompt is seen in its chat before it is sent again':
    'show A1 a; hold A down; slowTurns home heeding; send A1; stallHost A; cut A; release A; wait 125; acceptance A1 resolved; releaseHost A',
  'an accepted prompt is not sent again': `show A1 a; hold A down; ${TURN}; refuseNext A session/prompt; release A; endTurn a; result A1 resolved`,
  'a returned prompt lands while its tab is elsewhere': `show A1 a; hold A up; ${TURN}; stopWaiting A1; show A1 b; release A; actors promptSend 0`,
  'only its reply shows that a prompt landed':
    'show A1 a; skipAcceptance A; hold A up; send A1; show A1 b; release A; result A1 resolved',
  'only its reply shows that a returned prompt landed':
    'show A1 a; hold A up; send A1; stopWaiting A1; sees A1 notSent; skipAcceptance A; show A1 b; release A; actors promptSend 0',
  'a daemon never commits a prompt': `show A1 a; commits home shut; send A1; ${failsAfter(120)}; sees A1 notSent; closePage A`,
  'the page host has gone':
    'show A1 a; loseHost A; send A1; sees A1 reply; show A1 b; sees A1 live',
  'the page host is slow':
    'show A1 a; stallHost A; send A1; cut A; wait 250; sees A1 sending; wait 2000; sees A1 reply',
  'there is no journal':
    'openWithoutReplay A; show A1 a; hold A up; send A1; cut A; sees A1 notSent',
  'a prompt adopts a transcript': 'show A1 file; send A1; sees A1 reply',
  'a transcript cannot be adopted':
    'show A1 file; refuseNext A _statechat/adopt; send A1; sees A1 notSent',
  'a peer is lost during an adoption':
    'show C1 file; holdAt lab _statechat/adopt; send C1; cut lab; sees C1 waiting; release lab; wait 2000; sees C1 reply',
  'a peer is away while a name is looked up':
    'partition home refusing; partition A refusing; showByName A1 remote; send A1; heal A; wait 2000; result A1 pending; heal home; wait 10000; result A1 resolved',
  'a peer is lost with a prompt on its way':
    'show A1 remote; hold home up; send A1; cut home; sees A1 waiting; release home; wait 2000; sees A1 reply',
  'a sender stops waiting for a turn': `${TURN}; stopWaiting A1; sees A1 running; actors promptSend 0`,
  'a link flaps during a turn': `${TURN}; holdAtPrompt A; cut A; wait 125; cut A; release A; wait 130000; endTurn a; result A1 resolved`,
  'a link stays down during a turn': `${TURN}; partition A refusing; ${failsAfter(30)}`,
  'a peer comes back during a turn': `${REMOTE_TURN}; partition home refusing; cut A; wait 3000; sees A1 offline; heal home; wait 10000; endTurn remote; result A1 resolved`,
  'a peer stays away during a turn': `${REMOTE_TURN}; partition home refusing; ${failsAfter(120)}`,

  // Replies
  'a reply is read after its turn': 'send A1; replyText A1 resolved; actors turnReader 0',
  'a reply is read on after its tab has left, and over a new link':
    'show A1 a; slowTurns home heeding; send A1 +0; replyText A1 pending; show A1 b; actors turnReader 1; cut A; wait 130000; endTurn a; replyText A1 resolved',
  'a reply cannot be found': 'send A1; refuseNext A _acpmux/events; replyText A1 rejected',
  'a chat is deleted as its reply is read':
    'send A1; holdAt A _acpmux/attach; replyText A1 pending; deleteChat a; release A; replyText A1 rejected',
  'a reply is at a peer that stays away':
    'show A1 remote; send A1; partition home refusing; replyText A1 pending; wait 119999; replyText A1 pending; wait 1; replyText A1 rejected',

  // Tabs
  'a tab is shown its own chat again, and closes empty':
    'show A1 a; hold A up; show A1 a; sees A1 live; show A1 new; closeTab A1; actors tab 0',
  'a chat is deleted under its tab': 'show A1 a; deleteChat a; sees A1 failed',
  'a chat is deleted while its tab is offline':
    'show A1 a; cut A; deleteChat a; wait 125; sees A1 failed',
  'a chat is deleted while its tab catches up':
    'show A1 a; congest A; say a; say a; shortPage A _acpmux/attach; holdAt A _acpmux/events; releaseOnly A down; deleteChat a',
  'a first page is refused for its cursor': 'refuseSeq A _acpmux/attach; show A1 a; sees A1 live',
  'a new chat is ahead of its first page':
    'show A0 new; shortPage A _acpmux/attach; send A0; sees A0 reply',
  'a slow reader is flooded': 'show A1 a; hold A down; flood a; release A; sees A1 live',
  'a slow reader catches up in pages':
    'show A1 a; congest A; say a; say a; say a; shortPage A _acpmux/attach; shortPage A _acpmux/events; release A',
  'a slow reader finds its cursor gone':
    'show A1 a; congest A; say a; say a; shortPage A _acpmux/attach; refuseSeq A _acpmux/events; release A; sees A1 live',
  'a slow reader cannot catch up at first':
    'show A1 a; congest A; say a; say a; shortPage A _acpmux/attach; refuseNext A _acpmux/events; release A; sees A1 error; wait 2000; sees A1 live; seesNo A1 error',
  'a tab resumes in pages': 'show A1 a; cut A; say a; say a; shortPage A _acpmux/attach; wait 125',
  'older turns cannot be read':
    'show A2 b; send A2; show A2 a; closePage A; loseHost A; show A2 b; refuseNext A _acpmux/events; loadOlder A2; sees A2 error; loadOlder A2; seesNo A2 error',

  // Transcripts
  'a file changes under its first read': 'failRead changed reads; show A1 file; sees A1 live',
  'a file cannot be read':
    'failRead unreadable reads; failRead unreadable reads; show A1 file; sees A1 failed',
  'a file changes under its count':
    'rotateLong; failRead changed counts; show A1 file; sees A1 numbered',
  'a file cannot be counted':
    'rotateLong; failRead unreadable counts; refuseNext A _statechat/lines; show A1 file; sees A1 live',
  'rows are numbered after each long append':
    'show A1 file; appendLong; sees A1 numbered; appendLong; sees A1 numbered',
  'much is appended at once': 'show A1 file; appendMany',
  'a file is written to and moved during a drain':
    'show A1 file; reads shut; append; reads letOne; append; reads open; reads shut; append; rotate; reads open',
  'a file changes under a drain, and under the next read':
    'show A1 file; reads shut; append; reads letOne; failRead changed reads; failRead changed reads; reads open',
  'a file cannot be read for a moment': 'show A1 file; failRead unreadable reads; append',
  'a replacement cannot be read until it is written to':
    'show A1 file; failRead unreadable reads; rotate; append',

  // Lists
  'a list keeps dropping its link': `holdAt A _acpmux/sessions; list A; ${repeat(5, 'cut A; release A; holdAt A _acpmux/sessions; wait 2000')}; actors fleetWalk 0`,
  'a watch falls behind': 'watch A; congest A; send B1; release A; lagWatch A; send B1',
  'a watch needs more than its first page':
    'shortPage A _acpmux/watch; holdAt A _acpmux/sessions; watch A; send B1; deleteChat b; release A',
  'a watch wants only the newest chat': 'watchNewest A; actors fleetWalk 1',
  'a short list takes one request': 'refuseNext A _acpmux/sessions; watch A; actors fleetWalk 1',
  'a cursor is refused once': 'sendCursor A; refuseCursor A; list A; listing A resolved',
  'a watch is refused': 'refuseNext A _acpmux/watch; watch A; actors fleetWalk 0',
  'a list never ends': 'sendCursor A; sendCursor A; list A; listing A rejected',
  'a cursor is refused, twice':
    'sendCursor A; refuseCursor A; sendCursor A; refuseCursor A; list A; listing A rejected',

  // Fleets
  'a mirror lasts, and then its peer is away':
    'watch A; show A1 remote; wait 10000; crash lab; wait 3000; start lab',
  'a peer is added again': 'show A1 remote; addPeerAgain lab; say remote',
  'a peer’s chat is left, and opened again before the peer has heard':
    'show A1 remote; holdAt home _acpmux/detach; show A1 a; show A1 remote; release home; say remote; sees A1 live; actors peerFeed 1',
  'a peer’s chat is left while the peer is away':
    'show A1 remote; partition home refusing; closeTab A1; actors peerFeed 0',
  'a peer refuses a detach, and forgets the attach with its link':
    'show A1 remote; refuseNext home _acpmux/detach; closeTab A1; actors peerFeed 0; cut home',
  'a link to a peer drops during an attach':
    'holdAt home _acpmux/attach; show A1 remote; cut home; release home; wait 3000; sees A1 live',
  'a daemon falls behind its peer':
    'show A1 remote; congest home; say remote; release home; sees A1 live',
  'a peer’s chat is deleted':
    'show A1 remote; deleteChat remote; sees A1 failed; actors peerFeed 0',
  'a peer’s chat is deleted while the link is down':
    'show A1 remote; cut home; deleteChat remote; wait 2000; sees A1 failed; actors peerFeed 0',
  'a link on NATS lingers':
    'nats heal; show A1 remote; actors connection 2; show A1 a; wait 9999; show A1 remote; show A1 a; wait 9999; actors connection 2; wait 1; actors connection 1',
  'a host on NATS is down, and then moves':
    'nats heal; show A1 remote; partition home refusing; wait 3000; show A1 a; wait 3000; heal home; listenAnew lab; show A1 remote; sees A1 live',
  'NATS restarts empty': 'watch A; wait 10000; nats restartEmpty; deleteChat remote; wait 3000',
  'a heartbeat fails, and a daemon stops while it is apart':
    'nats fail; wait 4749; natsConnections 2; wait 1; natsConnections 1; nats goDown; shutDown lab; actors fleetMember 1',
  'a watch on NATS goes silent':
    'nats mute; wait 19749; natsConnections 2; wait 1; natsConnections 0; wait 250; natsConnections 2',
  'a daemon says farewell': 'nats heal; shutDown lab; actors fleetMember 1',
  'a farewell fails': 'nats fail; shutDown lab; actors fleetMember 1',
  'a farewell hangs':
    'nats stall; shutDown lab; actors fleetMember 2; wait 2000; actors fleetMember 1',
  'NATS goes during a farewell': 'nats stall; shutDown lab; nats goDown; actors fleetMember 1',
  'a daemon moves during a farewell':
    'nats stall; shutDown lab; listenAnew lab; actors fleetMember 1',
};

/** What the simulation has caught, as it shrank it. */
export const REGRESSIONS = {
  'a request in flight at shutdown leaves no link':
    'show C1 new; show C1 a +3; shutDown lab; nats stall',
  'a tab goes on after its tailer fails':
    'show A1 file; failRead unreadable counts; append; append',
  'a tab goes on after its peer refuses an attach': 'refuseSeq lab _acpmux/attach; send C1; ask a',
  'a tab that opens a transcript as it is adopted follows the hosted chat':
    'show A2 file; reads shut +0; send A2; hold B up +0; show B1 file',
  'a host that restarts into an empty bucket, its clock no later, drops what it deleted':
    'watch A +0; listenAnew lab; nats restartEmpty; deleteChat remote +13; shutDown lab',
  'a prompt that comes back to two pages, and is edited in both, runs once':
    'send B1 +0; loseHost B +0; editAndSend A1; editAndSend A1; editAndSend B1',
  'a reply whose log is replaced as it is read fails':
    'send A1; refuseSeq A _acpmux/attach; replyText A1 rejected',
  'an attach that comes just as a peer answers another is answered too':
    'slowTurns lab heeding; show A1 remote; sendAndRead A1; show A1 a; congest A; say remote; show A1 remote +5; shortPage A _acpmux/attach +8',
  'a watch on a refused connection ends': 'partition C rejecting; watch C; watch C',
  'a chat that is left just as its link opens is not attached':
    'show A1 b +2; rotate +3; show A1 file',
};
