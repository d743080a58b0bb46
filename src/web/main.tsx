import { createRoot } from 'react-dom/client';
import { createClient } from '../client.js';
import { LockedOut } from './access/locked-out.js';
import { gainAccess, onTokenChange } from './access/token.js';
import { joinPageHost } from './page-host/join.js';
import { App } from './shell/app.js';
import { readRoute, takeCode } from './shell/route.js';
import { applyTheme } from './shell/theme.js';
import { Workspace } from './shell/workspace.js';
import './styles/index.css';
import { toast } from './ui/toasts.js';

applyTheme();
const root = createRoot(document.getElementById('root') as HTMLElement);
onTokenChange(() => location.reload());
// A link that is pasted into an open page changes only the fragment.
addEventListener('hashchange', () => readRoute().code && location.reload());

const access = await gainAccess(takeCode());
if (access.token === undefined) {
  // Tabs and drafts do not outlast signing out.
  sessionStorage.clear();
  root.render(<LockedOut why={access.why} />);
} else {
  const client = createClient({
    url: location.origin,
    token: access.token,
    name: 'statechat-web',
    pageHost: joinPageHost(),
    onUnsent: ({ chat, problem }) =>
      toast(`Not sent: ${problem.message}`, { label: 'Show it', run: () => workspace.open(chat) }),
  });
  const workspace = new Workspace(client);
  addEventListener('pagehide', () => void client.close());
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  root.render(<App session={{ client, workspace, chats: client.watch(), token: access.token }} />);
}
