import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { type BuildOptions, build as esbuild, type Metafile, type Plugin } from 'esbuild';

/** The verbs that scripts run again and again. They only talk to the daemon, so half the code serves. */
const QUICK_VERBS = ['new', 'send', 'run', 'ls', 'wait', 'pending', 'last', 'history', 'session'];

const onlyQuickVerbs: Plugin = {
  name: 'only-quick-verbs',
  setup(build) {
    build.onResolve({ filter: /^\.\/commands\// }, ({ path }) =>
      QUICK_VERBS.includes(basename(path, '.js')) ? undefined : { external: true },
    );
    // The CLI dials only the home's socket.
    build.onResolve({ filter: /^ws$/ }, () => ({ external: true }));
  },
};

/** Most commands import these and never call them, and each takes milliseconds to load. */
const SELDOM_CALLED = /^node:(child_process|fs\/promises|readline(\/promises)?)$/;

const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup(build) {
    build.onResolve({ filter: SELDOM_CALLED }, ({ path }) => ({ path, namespace: 'builtin' }));
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => {
      const getters = Object.keys(createRequire(import.meta.url)(path)).map(
        (name) => `get ${name}() { return process.getBuiltinModule('${path}').${name} }`,
      );
      return { contents: `module.exports = { ${getters.join(', ')} }` };
    });
    // It looks at `performance` as it loads, which makes Node load all of perf_hooks.
    build.onLoad({ filter: /lru-cache.*index\.min\.js$/ }, ({ path }) => ({
      contents: `const performance = { now: () => globalThis.performance.now() };\n${readFileSync(path, 'utf8')}`,
    }));
  },
};

/**
 * Builds the CLI as single scripts, which V8 can cache, and the launcher that runs one. A module in
 * a script is still evaluated only when a command imports it.
 */
export async function buildCli(options: BuildOptions): Promise<{ metafile: Metafile }> {
  const single = {
    ...options,
    splitting: false,
    outdir: undefined,
    banner: undefined,
    format: 'cjs',
    metafile: true,
  } as const;
  const script = (name: string, plugins: Plugin[]) =>
    esbuild({
      ...single,
      entryPoints: ['src/cli/main.ts'],
      outfile: `dist/cli/${name}.cjs`,
      plugins: [lazyBuiltins, ...plugins],
      // Names are kept, for stack traces.
      minifyWhitespace: true,
      lineLimit: 200,
      legalComments: 'none',
      supported: { 'dynamic-import': false },
      define: { 'import.meta.url': 'bundleUrl' },
      banner: { js: '(function (require, bundleUrl) {' },
      footer: { js: '})' },
    });
  const [whole] = await Promise.all([script('whole', []), script('quick', [onlyQuickVerbs])]);
  const hash = createHash('sha256').update(readFileSync('dist/cli/whole.cjs'));
  await esbuild({
    ...single,
    entryPoints: ['src/cli/launch.ts'],
    outfile: 'dist/cli.cjs',
    define: {
      BUNDLE_HASH: JSON.stringify(hash.update(readFileSync('dist/cli/quick.cjs')).digest('hex')),
      QUICK_VERBS: JSON.stringify(QUICK_VERBS),
    },
  });
  return whole;
}
