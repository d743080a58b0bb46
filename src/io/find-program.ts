import which from 'which';
import type { Harness } from '../model/harness.js';

/** Where a harness's program is installed, if it is. */
export function findProgram({ argv, env }: Harness): string | null {
  return which.sync(argv[0] ?? '', { nothrow: true, path: env.PATH });
}
