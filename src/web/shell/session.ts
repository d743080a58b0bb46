import { createContext, use } from 'react';
import type { ChatList, Client } from '../../client.js';
import type { Workspace } from './workspace.js';

/** What a signed-in page has, once. */
export interface Session {
  client: Client;
  chats: ChatList;
  workspace: Workspace;
  token: string;
  signOut(): Promise<void>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return use(SessionContext) as Session;
}
