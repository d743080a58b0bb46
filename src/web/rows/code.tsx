import { lazy, type ReactNode, Suspense, useDeferredValue } from 'react';
import { Boundary } from '../ui/boundary.js';
import { CopyButton } from '../ui/copy-button.js';

export const loadHighlighter = () => import('./highlighted.js');
const Highlighted = lazy(loadHighlighter);

interface CodeProps {
  code: string;
  /** A language's name, or a file's extension. */
  language?: string;
}

/** The text is drawn at once, and its colours when there is time. */
export function Code({ code, language }: CodeProps): ReactNode {
  const settled = useDeferredValue(code, '');
  if (!language || !settled || !code.startsWith(settled)) return code;
  return (
    <Boundary fallback={code}>
      <Suspense fallback={settled}>
        <Highlighted code={settled} language={language} />
      </Suspense>
      {code.slice(settled.length)}
    </Boundary>
  );
}

export function CodeBlock({ code, language }: CodeProps): ReactNode {
  return (
    <div className="code-block">
      <pre>
        <code>
          <Code code={code} language={language} />
        </code>
      </pre>
      <CopyButton text={code} label="Copy the code" />
    </div>
  );
}
