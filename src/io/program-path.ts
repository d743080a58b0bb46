import { createRequire } from 'node:module';

/** A built file: `cli.cjs`, or a program in src/programs, to run as a process or a worker. */
export function programPath(file: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${file}`);
}
