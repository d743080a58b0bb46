import type { ContentBlock } from '@agentclientprotocol/sdk';

/** What stands in for a block that is not text. It never holds the block's data. */
export interface Attachment {
  type: string;
  mimeType?: string;
  uri?: string;
}

export function attachmentOf(block: ContentBlock): Attachment {
  const source: { mimeType?: string | null; uri?: string | null } =
    block.type === 'resource' ? (block.resource ?? {}) : block.type === 'text' ? {} : block;
  const attachment: Attachment = { type: block.type };
  if (source.mimeType) attachment.mimeType = source.mimeType;
  if (typeof source.uri === 'string' && !source.uri.startsWith('data:'))
    attachment.uri = source.uri;
  return attachment;
}

export function attachmentsOf(blocks: readonly ContentBlock[]): Attachment[] {
  return blocks.filter((block) => block.type !== 'text').map(attachmentOf);
}

export function textOf(blocks: readonly ContentBlock[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}
