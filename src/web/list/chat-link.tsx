import { type MouseEvent, memo, type ReactNode } from 'react';
import { chatKey, type ListedChat } from '../../client.js';
import { hrefOf } from '../shell/route.js';
import { useSession } from '../shell/session.js';
import { baseName, titleOf } from '../ui/format.js';
import { StatusDot } from '../ui/status-dot.js';

interface ChatLinkProps {
  id: string;
  chat: ListedChat;
  age: string;
  nested: boolean;
  /** Whether the current tab shows it. */
  current: boolean;
  /** Whether the arrow keys are on it. */
  pointed: boolean;
  onOpen(chat: string, inNewTab: boolean): void;
}

/** A real link, so that a browser's own ways to open one in a new tab work. */
export const ChatLink = memo(function ChatLink(props: ChatLinkProps): ReactNode {
  const { id, chat, age, nested, current, pointed, onOpen } = props;
  const { workspace } = useSession();
  const key = chatKey(chat);
  const handOver = (): void => workspace.handOver(key);
  const click = (event: MouseEvent): void => {
    handOver();
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    onOpen(key, event.shiftKey);
  };
  return (
    <a
      id={id}
      className="chat-link"
      href={hrefOf({ chat: key })}
      role="option"
      tabIndex={-1}
      aria-selected={current}
      data-pointed={pointed}
      data-nested={nested}
      data-unread={chat.unread}
      onClick={click}
      onAuxClick={handOver}
      onContextMenu={handOver}
    >
      <StatusDot status={chat.status} />
      <bdi className="clip title">{titleOf(chat)}</bdi>
      <span className="age">{age}</span>
      <span className="clip facts" title={chat.cwd}>
        {chat.peer && <bdi className="host">{chat.peer}</bdi>}
        <bdi>{baseName(chat.cwd)}</bdi>
        <bdi>{chat.harness}</bdi>
        {chat._meta?.statechat?.source === 'transcript' && <span>transcript</span>}
        {chat.omitted && <span>too large to list</span>}
      </span>
      {chat.unread && <span className="unread" role="img" aria-label="Unread" />}
    </a>
  );
});
