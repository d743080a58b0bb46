import { StrictMode, useEffect, useState, useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';
import { createClient } from 'statechat/client';

/** The client is made in an effect and closed by it, so StrictMode's second run leaks nothing. */
function useTab(daemon) {
  const [tab, setTab] = useState();
  useEffect(() => {
    const client = createClient({ ...daemon, name: 'react-app', inspect: true });
    setTab(client.openTab(null, { newChat: { harness: 'demo' } }));
    return () => void client.close();
  }, [daemon]);
  return tab;
}

function Chat({ tab }) {
  const view = useSyncExternalStore(tab.subscribe, tab.getSnapshot);
  const send = (event) => {
    event.preventDefault();
    tab.prompt();
  };
  return (
    <main>
      <ul>
        {view.rows.map(({ id, role, kind, text }) => (
          <li key={id}>
            <b>{kind === 'message' ? role : kind}:</b> {text}
          </li>
        ))}
        {view.sends.map(({ promptId, status, text }) => (
          <li key={promptId}>
            <b>{status}:</b> {text}
          </li>
        ))}
      </ul>
      {view.permissions.map(({ permissionId, request }) => (
        <p key={permissionId}>
          {request.toolCall.title}{' '}
          {['allow', 'deny'].map((answer) => (
            <button key={answer} type="button" onClick={() => tab.answer(permissionId, answer)}>
              {answer}
            </button>
          ))}
        </p>
      ))}
      <p role="alert">{(view.notice ?? view.error)?.message}</p>
      <form onSubmit={send}>
        <input
          aria-label="Prompt"
          required
          value={view.draft}
          onChange={({ target }) => tab.setDraft(target.value)}
        />
        <button type="submit">Send</button>
      </form>
    </main>
  );
}

function App() {
  const [daemon, setDaemon] = useState();
  return daemon ? (
    <Connected daemon={daemon} />
  ) : (
    <form action={(fields) => setDaemon(Object.fromEntries(fields))}>
      <input name="url" aria-label="Daemon" placeholder="ws://127.0.0.1:47911" required />
      <input name="token" aria-label="Token" placeholder="token" type="password" required />
      <button type="submit">Connect</button>
    </form>
  );
}

function Connected({ daemon }) {
  const tab = useTab(daemon);
  return tab && <Chat tab={tab} />;
}

createRoot(document.getElementById('root')).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
