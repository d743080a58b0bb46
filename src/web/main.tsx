import { createRoot } from 'react-dom/client';
import { createClient } from '../client.js';
import { LockedOut } from './access/locked-out.js';
import { forgetToken, gainAccess, onTokenChange } from './access/token.js';
import { joinPageHost } from './page-host/join.js';
import { App } from './shell/app.js';
import { readRoute, takeCode, writeRoute } from './shell/route.js';
import { applyTheme } from './shell/theme.js';
import { Workspace } from './shell/workspace.js';
import './styles/index.css';
import { toast } from './ui/toasts.js';

const root = createRoot(document.getElementById('root') as HTMLElement);

function start(token: string): void {
  const client = createClient({
    url: location.origin,
    token,
    name: 'statechat-web',
    pageHost: joinPageHost(),
    onUnsent: ({ chat, problem }) => {
      workspace.keepUnsent(chat);
      toast(`Not sent: ${problem.message}`, { label: 'Show it', run: () => workspace.open(chat) });
    },
  });
  const workspace = new Workspace(client);

  /** It does not reload the page, which the daemon may not be there to serve. */
  async function signOut(): Promise<void> {
    workspace.end();
    await client.signOut();
    forgetToken();
    root.render(<LockedOut why="none" />);
    document.title = 'statechat';
    writeRoute({ chat: null, inspector: false });
  }

  onTokenChange((changed) => changed === null && signOut());
  addEventListener('pagehide', () => void client.close());
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  root.render(<App session={{ client, workspace, chats: client.watch(), token, signOut }} />);
}

async function signIn(): Promise<void> {
  try {
    applyTheme();
  } catch {
    // It is the first to touch `localStorage`, which throws where site data is blocked.
    return root.render(<LockedOut why="storage" />);
  }
  const access = await gainAccess(takeCode());
  if (access.token === undefined) root.render(<LockedOut why={access.why} />);
  else start(access.token);
}

onTokenChange((changed) => changed !== null && location.reload());
// A link that is pasted into an open page changes only the fragment.
addEventListener('hashchange', () => readRoute().code && location.reload());
await signIn();
