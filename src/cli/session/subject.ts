import type { Connection } from '../../actors/connection.js';
import type { ChatDetail } from '../../model/summary.js';
import type { Output } from '../output.js';

/** What a `session` subcommand acts on. */
export interface Subject {
  connection: Connection;
  out: Output;
  chat: ChatDetail;
  /** The chat's key, rather than what was typed, so that a rename cannot misdirect a request. */
  sessionId: string;
}
