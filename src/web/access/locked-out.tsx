import type { ReactNode } from 'react';
import { EmptyState } from '../ui/empty-state.js';

const REASONS = {
  none: [
    'Sign in from your terminal',
    'This page opens from a link that works once. To get one, run:',
  ],
  link: ['That link is spent', 'A link works once, and only for two minutes. For a new one, run:'],
  offline: ['The daemon does not answer', 'To start it and get a new link, run:'],
  token: [
    'The daemon refused this page’s token',
    'Its token has changed since you signed in. To sign in again, run:',
  ],
  origin: [
    'The daemon refuses this address',
    `Add ${location.origin} to websocket.allowedOrigins in config.json. Then stop the daemon, and run:`,
  ],
  storage: [
    'This browser blocks the page’s storage',
    `The page keeps its token and unsent prompts there. Allow cookies and site data for ${location.origin}, and run:`,
  ],
} as const;

/** Takes the place of the page when it may not read anything. */
export function LockedOut({ why }: { why: keyof typeof REASONS }): ReactNode {
  const [title, remedy] = REASONS[why];
  return (
    <main className="locked-out">
      <img src="icon.svg" alt="" width={36} height={36} />
      <EmptyState title={title} command="statechat web">
        {remedy}
      </EmptyState>
    </main>
  );
}
