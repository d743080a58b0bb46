import type { ReactNode } from 'react';
import { type ContentBlock, JOURNAL_PROMPT_BYTES, type Tab } from '../../client.js';
import { useView } from '../chat/use-view.js';
import { size } from '../ui/format.js';
import { Icon, IconButton } from '../ui/icon.js';

export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** What the journal can hold, less room for the text, before base64 adds a third. */
const IMAGE_BYTES = ((JOURNAL_PROMPT_BYTES - 2 ** 20) * 3) / 4;

function blockOf(file: File): Promise<ContentBlock> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(reader.error);
    reader.onload = () => {
      const url = `${reader.result}`;
      resolve({ type: 'image', mimeType: file.type, data: url.slice(url.indexOf(',') + 1) });
    };
    reader.readAsDataURL(file);
  });
}

/** Adds images to the draft, or says why it cannot. */
export async function attachImages(tab: Tab, files: File[]): Promise<void> {
  const { chat, detail, attachments } = tab.view;
  const other = files.find(({ type }) => !IMAGE_TYPES.includes(type));
  if (other)
    throw new Error(
      `${other.name} is not a PNG, JPEG, GIF or WebP image. Give the agent its path instead.`,
    );
  if (detail?.agentCapabilities && !detail.agentCapabilities.promptCapabilities?.image) {
    throw new Error('This agent does not take images. Give it the file’s path instead.');
  }
  const held = attachments.map((it) => (it.type === 'image' ? (it.data.length * 3) / 4 : 0));
  if ([...held, ...files.map((file) => file.size)].reduce((a, b) => a + b, 0) > IMAGE_BYTES) {
    throw new Error(
      `A prompt holds at most ${size(IMAGE_BYTES)} of images. Use smaller ones, or fewer.`,
    );
  }
  const blocks = await Promise.all(files.map(blockOf));
  if (tab.view.chat !== chat)
    throw new Error('The tab changed chats before the image was read. Attach it again.');
  tab.setDraft(tab.view.draft, [...tab.view.attachments, ...blocks]);
}

export function DraftImages({ tab }: { tab: Tab }): ReactNode {
  const attachments = useView(tab, (view) => view.attachments);
  if (attachments.length === 0) return null;
  return (
    <ul className="draft-images">
      {attachments.map((block, index) => (
        <li key={index}>
          {block.type === 'image' && IMAGE_TYPES.includes(block.mimeType) ? (
            <img
              alt={`Attachment ${index + 1}`}
              src={`data:${block.mimeType};base64,${block.data}`}
            />
          ) : (
            <Icon name="file" />
          )}
          <IconButton
            icon="close"
            label={`Remove attachment ${index + 1}`}
            onClick={() => tab.setDraft(tab.view.draft, attachments.toSpliced(index, 1))}
          />
        </li>
      ))}
    </ul>
  );
}
