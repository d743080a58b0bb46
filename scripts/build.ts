import { rmSync } from 'node:fs';
import { build } from './bundles.js';

rmSync('dist', { recursive: true, force: true });
await build();
