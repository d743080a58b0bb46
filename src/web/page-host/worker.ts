// The SharedWorker, which holds kept tails and the journal for every open page.
import { PageHost } from '../../client.js';
import { indexedDbJournal } from './indexed-db-journal.js';

const host = new PageHost({ journal: indexedDbJournal() });

addEventListener('connect', (connected) => {
  const [page] = (connected as MessageEvent).ports;
  if (!page) return;
  page.onmessage = ({ ports: [port] }) => port && host.serve(port);
  page.postMessage('ready');
});
