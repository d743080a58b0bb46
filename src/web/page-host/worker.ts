// The SharedWorker, which holds kept tails and the journal for every open page.
import { PageHost } from '../../client.js';
import { indexedDbJournal } from './indexed-db-journal.js';
import { whenGone } from './presence.js';

const host = new PageHost({ journal: indexedDbJournal() });

addEventListener('connect', (connected) => {
  const [page] = (connected as MessageEvent).ports;
  if (!page) return;
  page.onmessage = ({ data: presence, ports: [port] }: MessageEvent<string>) => {
    if (!port) return;
    host.serve(port);
    // Not every browser says that a port's other end has gone, and its prompts must be passed on.
    whenGone(presence, () => port.dispatchEvent(new Event('close')));
  };
  page.postMessage('ready');
});
