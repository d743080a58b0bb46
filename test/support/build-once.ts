import { build as esbuild } from 'esbuild';
import { build } from '../../scripts/bundles.js';

/** Tests start the CLI, agents and worker threads as built files, which must match the source. */
export default async function buildOnce(project) {
  if (!project.isRootProject()) return;
  await build();
  await esbuild({
    entryPoints: ['test/support/process-agent.ts'],
    outfile: '.test-build/process-agent.mjs',
    bundle: true,
    platform: 'node',
    format: 'esm',
  });
}
