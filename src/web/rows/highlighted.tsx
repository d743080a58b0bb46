import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import { createElement, Fragment, memo, type ReactNode } from 'react';

const lowlight = createLowlight(common);

function draw(node: RootContent): ReactNode {
  if (node.type === 'text') return node.value;
  if (node.type !== 'element') return null;
  const className = [node.properties.className].flat().join(' ');
  return createElement('span', { className }, ...node.children.map(draw));
}

export default memo(function Highlighted(props: { code: string; language: string }): ReactNode {
  const { code, language } = props;
  if (!lowlight.registered(language)) return code;
  return createElement(Fragment, null, ...lowlight.highlight(language, code).children.map(draw));
});
