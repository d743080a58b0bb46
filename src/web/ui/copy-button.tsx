import { type ReactNode, useState } from 'react';
import { IconButton } from './icon.js';
import { attempt } from './toasts.js';

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  // An insecure origin has no clipboard.
  if (!isSecureContext) return null;
  return (
    <IconButton
      className="copy"
      icon={copied ? 'check' : 'copy'}
      label={label}
      onClick={() => attempt(() => navigator.clipboard.writeText(text).then(() => setCopied(true)))}
      onBlur={() => setCopied(false)}
      onPointerLeave={() => setCopied(false)}
    />
  );
}
