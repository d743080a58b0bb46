import { once } from 'node:events';
import type { InstantHome } from '../instant-home.js';

/** A command that goes on running. */
export interface Following {
  /** Resolves once stdout has printed these words, from now on. */
  prints(words: string): Promise<void>;
  type(line: string): void;
}

/** Lends a running command, and ends it afterwards. */
export async function following<T>(
  home: InstantHome,
  args: string[],
  work: (command: Following) => Promise<T>,
): Promise<T> {
  const child = home.start(args);
  const closed = once(child, 'close');
  child.stdout.setEncoding('utf8');
  child.stderr.resume();
  const prints = (words: string): Promise<void> =>
    new Promise((resolve, reject) => {
      let seen = '';
      const look = (chunk: string): void => {
        seen = seen.slice(-words.length) + chunk;
        if (!seen.includes(words)) return;
        child.stdout.off('data', look);
        resolve();
      };
      child.stdout.on('data', look);
      closed.then(() => reject(new Error(`statechat ${args.join(' ')} never printed ${words}`)));
    });
  try {
    return await work({ prints, type: (line) => child.stdin.write(`${line}\n`) });
  } finally {
    child.kill();
    await closed;
  }
}
