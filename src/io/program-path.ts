import { createRequire } from 'node:module';

/** The built file of `cli`, or of a program in src/programs, to run as a process or a worker. */
export function programPath(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}.js`);
}
