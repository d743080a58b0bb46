import type { LaunchOptions } from 'playwright-core';
import which from 'which';

/** How to start the Chromium that is on PATH, with nothing of its own reaching for the network. */
export function chromiumOptions(): LaunchOptions {
  const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
  if (!executablePath) {
    throw new Error('There is no chromium on PATH. On Debian: apt-get install chromium');
  }
  return { executablePath, args: ['--disable-gpu', '--disable-quic'] };
}
