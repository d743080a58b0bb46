import type { Connection } from '../../actors/connection.js';
import type { ChatDetail } from '../../model/summary.js';
import type { Output } from '../output.js';

/** What a `session` subcommand acts on. */
export interface Subject {
  connection: Connection;
  out: Output;
  chat: ChatDetail;
  /** How the person named the chat. */
  typed: string;
  /** The chat's key, which is what requests carry, so that a rename cannot misdirect them. */
  sessionId: string;
}
