import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type BuildOptions, build as esbuild, type Metafile, type Plugin } from 'esbuild';

const MAIN = 'dist/cli/main.cjs';

/** An ES import of one of Node's modules loads every lazy part of it, such as fs's streams. */
const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'builtin' }));
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('${path}')`,
    }));
  },
};

/**
 * Builds the CLI as one script, which V8 can cache, and the launcher that runs it. A module in it
 * is still evaluated only when a command imports it.
 */
export async function buildCli(options: BuildOptions): Promise<{ metafile: Metafile }> {
  const single = { ...options, splitting: false, outdir: undefined, banner: undefined };
  const main = await esbuild({
    ...single,
    entryPoints: ['src/cli/main.ts'],
    outfile: MAIN,
    format: 'cjs',
    metafile: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: '(function (require, bundleUrl) {' },
    footer: { js: '})' },
  });
  const hash = createHash('sha256').update(readFileSync(MAIN)).digest('hex');
  await esbuild({
    ...single,
    entryPoints: ['src/cli/launch.ts'],
    outfile: 'dist/cli.js',
    define: { BUNDLE_HASH: JSON.stringify(hash) },
    plugins: [lazyBuiltins],
  });
  return main;
}
