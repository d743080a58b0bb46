// A page or worker can end without a word, but the browser then frees its locks. An insecure origin
// has no locks: there every other holder looks gone, and the daemon drops a prompt sent twice.
const locks: LockManager | undefined = navigator.locks;

/** Takes a lock for as long as this page or worker lives, and gives its name. */
export function holdPresence(): Promise<string> {
  const name = `statechat.${crypto.getRandomValues(new Uint32Array(3)).join('.')}`;
  if (!locks) return Promise.resolve(name);
  return new Promise((held) => void locks.request(name, () => new Promise(() => held(name))));
}

export async function presences(): Promise<string[]> {
  const { held = [] } = (await locks?.query()) ?? {};
  return held.flatMap(({ name }) => name ?? []);
}

export function exclusively<T>(name: string, job: () => Promise<T>): Promise<T> {
  return locks ? locks.request(name, job) : job();
}
