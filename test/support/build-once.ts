import { build } from '../../scripts/bundles.js';

/** Tests start the CLI, the demo agent and worker threads from dist/, so it must match src/. */
export default async function buildOnce(project) {
  if (project.isRootProject()) await build();
}
