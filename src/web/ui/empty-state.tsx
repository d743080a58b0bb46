import type { ReactNode } from 'react';
import { CopyButton } from './copy-button.js';

interface EmptyStateProps {
  title: string;
  children?: ReactNode;
  /** What to run in a terminal. */
  command?: string;
  actions?: ReactNode;
}

/** Stands where there is nothing to show, and says what to do next. */
export function EmptyState({ title, children, command, actions }: EmptyStateProps): ReactNode {
  return (
    <div className="empty-state">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {command && (
        <div className="command-line">
          <code>{command}</code>
          <CopyButton text={command} label="Copy the command" />
        </div>
      )}
      {actions && <div className="button-row">{actions}</div>}
    </div>
  );
}
