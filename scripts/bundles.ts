import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { type BuildOptions, build as esbuild } from 'esbuild';
import { buildCli } from './cli-bundle.js';
import { writeNotices } from './notices.js';
import { chartLayouts } from './page/chart-layouts.js';

const common = {
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2023',
  logLevel: 'warning',
  metafile: true,
} satisfies BuildOptions;

const forNode = {
  ...common,
  platform: 'node',
  outdir: 'dist',
  // ES builds can be tree-shaken. For Node, rxjs exports only its CommonJS one.
  alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
  conditions: ['module'],
  mainFields: ['module', 'main'],
  // Bundled CommonJS packages, such as ws, require Node's own modules.
  banner: {
    js: "import { createRequire as __requireFrom } from 'node:module'; const require = __requireFrom(import.meta.url);",
  },
} satisfies BuildOptions;

const UNBUNDLED = ['better-sqlite3', 'bufferutil', 'utf-8-validate', '@nats-io/*'];

/** Each file in src/programs is started as a process or a worker thread. */
const programs = Object.fromEntries(
  readdirSync('src/programs').map((file) => [basename(file, '.ts'), `src/programs/${file}`]),
);

/** Bundles everything, because unbundled imports would cost a command more than its work does. */
export async function build(): Promise<void> {
  const bundles = await Promise.all([
    buildCli({ ...forNode, external: UNBUNDLED }),
    // CommonJS, because each thread and process would otherwise load Node's ES module loader.
    esbuild({
      ...forNode,
      entryPoints: programs,
      format: 'cjs',
      outExtension: { '.js': '.cjs' },
      splitting: false,
      banner: undefined,
      external: UNBUNDLED,
    }),
    // The library leaves xstate out, so that an embedder's own copy can drive its actors.
    esbuild({
      ...forNode,
      entryPoints: {
        index: 'src/index.ts',
        'client-node': 'src/client-node.ts',
        testing: 'src/testing/index.ts',
      },
      chunkNames: 'lib/[name]-[hash]',
      external: [...UNBUNDLED, 'xstate', '@xstate/test', 'fast-check'],
    }),
    // Fails if client-side code imports anything from Node.
    esbuild({
      ...common,
      platform: 'browser',
      outdir: 'dist/browser',
      entryPoints: { client: 'src/client.ts', machines: 'src/machines/index.ts' },
      packages: 'external',
    }),
    esbuild({
      ...common,
      platform: 'browser',
      outdir: 'dist/web',
      entryPoints: {
        index: 'src/web/index.html',
        icon: 'src/web/icon.svg',
        page: 'src/web/main.tsx',
      },
      loader: { '.html': 'copy', '.svg': 'copy' },
      chunkNames: 'chunks/[name]-[hash]',
      minify: true,
      plugins: [chartLayouts],
    }),
    // One plain script, which every browser that has SharedWorker can start.
    esbuild({
      ...common,
      splitting: false,
      format: 'iife',
      platform: 'browser',
      outdir: 'dist/web',
      entryPoints: { 'page-host': 'src/web/page-host/worker.ts' },
      minify: true,
    }),
  ]);
  writeNotices(bundles.map(({ metafile }) => metafile));
}
