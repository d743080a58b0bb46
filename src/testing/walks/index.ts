import type { Walk } from '../walker/walk.js';
import { agentWalk } from './agent.js';
import { artifactBuildWalk } from './artifact-build.js';
import { chatWalk } from './chat.js';
import { connectionWalk } from './connection.js';
import { fleetMemberWalk } from './fleet-member.js';
import { fleetWalkWalk } from './fleet-walk.js';
import { peerFeedWalk } from './peer-feed.js';
import { peerLinkWalk } from './peer-link.js';
import { promptSendWalk } from './prompt-send.js';
import { tabWalk } from './tab.js';
import { tailerWalk } from './tailer.js';
import { turnReaderWalk } from './turn-reader.js';

/** The walk of every production machine. A test fails if one is missing. */
export const walks: readonly Walk[] = [
  agentWalk,
  artifactBuildWalk,
  chatWalk,
  connectionWalk,
  fleetMemberWalk,
  fleetWalkWalk,
  peerFeedWalk,
  peerLinkWalk,
  promptSendWalk,
  tabWalk,
  tailerWalk,
  turnReaderWalk,
];
