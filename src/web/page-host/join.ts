import { PageHost } from '../../client.js';
import { indexedDbJournal } from './indexed-db-journal.js';

declare const trustedTypes: { createPolicy<Rules>(name: string, rules: Rules): Rules } | undefined;

/** The content policy lets only this function name a script. */
function workerUrl(): string {
  const rules = { createScriptURL: (_: string) => 'page-host.js' };
  const policy =
    typeof trustedTypes === 'undefined' ? rules : trustedTypes.createPolicy('page-host', rules);
  return policy.createScriptURL('');
}

/**
 * A port to the page host: the SharedWorker or, where that cannot start, a host in this page, which
 * shares no tails but the same journal. What is sent meanwhile waits in the port.
 */
export function joinPageHost(): MessagePort {
  const { port1: ours, port2: theirs } = new MessageChannel();
  const hostHere = (): void => new PageHost({ journal: indexedDbJournal() }).serve(theirs);
  try {
    // The longer life lets it finish storing a prompt after the last page has closed.
    const options = { name: 'statechat', extendedLifetime: true };
    const worker = new SharedWorker(workerUrl(), options);
    worker.onerror = hostHere;
    worker.port.onmessage = () => {
      worker.onerror = null;
      worker.port.postMessage('serve', [theirs]);
    };
  } catch {
    hostHere();
  }
  return ours;
}
