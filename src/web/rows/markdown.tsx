import { decodeHTMLStrict } from 'entities/decode';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { Icon } from '../ui/icon.js';
import { CodeBlock } from './code.js';

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
/** No prose nests deeper, and laying out what does costs out of all proportion. */
const MOST_DEPTH = 40;

/** Anything else, such as a path or `javascript:`, stays text. */
function link(href: string, children: ReactNode): ReactNode {
  if (!SAFE_LINK.test(href))
    return (
      <span title={href} className="dead-link">
        {children}
      </span>
    );
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** Passed as arguments, children need no keys. */
const join = (tag: string | typeof Fragment, children: ReactNode[], props?: object): ReactNode =>
  createElement(tag, props ?? null, ...children);

const all = (tag: string | typeof Fragment, tokens: Token[], props?: object): ReactNode =>
  join(tag, (tokens as MarkedToken[]).map(draw), props);

function table({ header, rows }: Tokens.Table): ReactNode {
  const row = (tag: string, cells: Tokens.TableCell[]): ReactNode =>
    join(
      'tr',
      cells.map(({ tokens, align }) => all(tag, tokens, { style: { textAlign: align } })),
    );
  return (
    <div className="table">
      <table>
        <thead>{row('th', header)}</thead>
        {join(
          'tbody',
          rows.map((cells) => row('td', cells)),
        )}
      </table>
    </div>
  );
}

function draw(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'paragraph':
      return all('p', token.tokens);
    case 'heading':
      return all(`h${Math.min(token.depth + 1, 6)}`, token.tokens);
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return all(token.type, token.tokens);
    case 'list':
      return token.ordered
        ? all('ol', token.items, { start: token.start })
        : all('ul', token.items);
    case 'list_item':
      return all('li', token.tokens, { 'data-task': token.task });
    case 'checkbox':
      return <Icon name={token.checked ? 'check' : 'ring'} />;
    case 'table':
      return table(token);
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'link':
      return link(decodeHTMLStrict(token.href), all(Fragment, token.tokens));
    // Fetching an image would tell its host what was in its address.
    case 'image':
      return link(decodeHTMLStrict(token.href), `[image: ${token.text || token.href}]`);
    case 'html':
      return token.block ? <p className="plain">{token.raw.trimEnd()}</p> : token.raw;
    case 'text':
      return token.tokens ? all(Fragment, token.tokens) : decodeHTMLStrict(token.text);
    case 'escape':
      return token.text;
    case 'br':
    case 'hr':
      return createElement(token.type);
    default:
      return null;
  }
}

function isTooDeep(tokens: Token[], depth = 0): boolean {
  const inside = (token: Tokens.Generic): Token[] => token.tokens ?? token.items ?? [];
  return depth > MOST_DEPTH || tokens.some((token) => isTooDeep(inside(token), depth + 1));
}

function lex(text: string): Token[] | undefined {
  try {
    const tokens = Lexer.lex(text, { gfm: true, breaks: true });
    return isTooDeep(tokens) ? undefined : tokens;
  } catch {
    // The lexer recurses, and so overflows on yet deeper nesting.
    return undefined;
  }
}

/** Draws tokens as elements. No string is ever parsed as HTML, so HTML in the text stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const tokens = lex(text);
  return tokens ? all(Fragment, tokens) : <p className="plain">{text}</p>;
});
