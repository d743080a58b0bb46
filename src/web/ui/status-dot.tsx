import type { ReactNode } from 'react';
import type { ChatSummary } from '../../client.js';

export const STATUS_WORDS: Record<ChatSummary['status'], string> = {
  idle: 'Idle',
  ready: 'Ready',
  running: 'Running',
  waiting: 'Needs permission',
  disconnected: 'Agent died',
  closed: 'Stopped',
  unreachable: 'Host unreachable',
};

export function StatusDot({ status }: { status: ChatSummary['status'] }): ReactNode {
  const words = STATUS_WORDS[status];
  return <span className="dot" data-status={status} role="img" aria-label={words} title={words} />;
}
