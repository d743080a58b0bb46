import { defineConfig } from 'vitest/config';

/** Suites that need something installed besides the package's own dependencies. */
const APART = ['agents', 'samples', 'nats', 'browser'];

export default defineConfig({
  test: {
    globalSetup: 'test/support/build-once.ts',
    setupFiles: 'test/support/scrub-environment.ts',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: APART.map((name) => `test/${name}/**`),
        },
      },
      ...APART.map((name) => ({
        extends: true as const,
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          exclude: ['**/node_modules/**'],
          testTimeout: 120_000,
        },
      })),
    ],
  },
});
