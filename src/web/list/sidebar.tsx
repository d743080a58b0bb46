import { useVirtualizer } from '@tanstack/react-virtual';
import {
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useDeferredValue,
  useMemo,
  useRef,
  useState,
} from 'react';
import { flushSync } from 'react-dom';
import { type ChatListView, chatKey } from '../../client.js';
import { useView } from '../chat/use-view.js';
import { useSession } from '../shell/session.js';
import { keysOf, useShortcut } from '../shell/shortcuts.js';
import { EmptyState } from '../ui/empty-state.js';
import { age, baseName, counted } from '../ui/format.js';
import { Icon, IconButton } from '../ui/icon.js';
import { useStore, useStoreByFrame } from '../ui/store.js';
import { useNow } from '../ui/use-now.js';
import { arrange, recentFolders } from './arrange.js';
import { ChatLink } from './chat-link.js';
import { PageMenu } from './page-menu.js';

const ROW_PX = 46;
const AGE_EVERY_MS = 30_000;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

const rowSize = (): number => ROW_PX;
const optionId = (index: number): string => `chat-option-${index}`;

export function Sidebar({ onShow }: { onShow(shown: boolean): void }): ReactNode {
  const { chats: list, workspace } = useSession();
  const current = useView(useStore(workspace.layout).active.tab, ({ chat }) => chat);
  const view = useDeferredValue(useStoreByFrame(list));
  const [text, setText] = useState('');
  const [folder, setFolder] = useState('');
  const [pointed, setPointed] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const now = useNow(AGE_EVERY_MS);

  const { chats, nested } = useMemo(
    () => arrange(view.rows, { text, folder }),
    [view, text, folder],
  );
  const folders = useMemo(() => recentFolders(view.rows), [view]);
  const rows = useVirtualizer({
    count: chats.length,
    estimateSize: rowSize,
    getScrollElement: () => scroller.current,
    overscan: 6,
  });

  const open = useCallback(
    (chat: string, inNewTab: boolean): void => {
      if (inNewTab) workspace.openInNewTab(chat);
      else workspace.open(chat);
      onShow(false);
    },
    [workspace, onShow],
  );
  const point = (index: number): void => {
    const within = Math.max(0, Math.min(index, chats.length - 1));
    setPointed(within);
    rows.scrollToIndex(within);
  };
  const keyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    const chat = chats[pointed];
    if (event.nativeEvent.isComposing) return;
    if (step) point(pointed + step);
    else if (event.key === 'Enter' && chat) open(chatKey(chat), event.shiftKey);
    else if (event.key === 'Escape') setText('');
    else return;
    event.preventDefault();
  };
  useShortcut('filter', () => {
    flushSync(() => {
      workspace.activate(workspace.layout.value.active);
      onShow(true);
    });
    input.current?.focus();
    input.current?.select();
  });

  return (
    <nav className="sidebar" aria-label="Chats">
      <div className="sidebar-top">
        <label className="search">
          <Icon name="search" />
          <input
            ref={input}
            value={text}
            placeholder="Find a chat"
            aria-label="Find a chat"
            role="combobox"
            aria-expanded="true"
            aria-controls="chat-options"
            aria-activedescendant={optionId(pointed)}
            spellCheck={false}
            onKeyDown={keyDown}
            onChange={({ target }) => {
              setText(target.value);
              point(0);
            }}
          />
          <kbd className="wide-only">{keysOf('filter')}</kbd>
        </label>
        <IconButton
          className="narrow-only"
          icon="close"
          label="Hide chats"
          onClick={() => onShow(false)}
        />
      </div>
      <div className="sidebar-scope">
        <select
          className="quiet-select"
          aria-label="Project folder"
          value={folder}
          onChange={({ target }) => {
            setFolder(target.value);
            point(0);
          }}
        >
          <option value="">All folders</option>
          {[...new Set([...folders, folder])].filter(Boolean).map((path) => (
            <option key={path} value={path}>{`${baseName(path)} — ${path}`}</option>
          ))}
        </select>
        <span>{view.status === 'loading' ? 'Loading…' : counted(chats.length, 'chat')}</span>
      </div>
      <div ref={scroller} className="chat-list">
        {chats.length === 0 && <NoChats view={view} />}
        <div
          id="chat-options"
          role="listbox"
          aria-label="Chats"
          style={{ height: rows.getTotalSize() }}
        >
          {rows.getVirtualItems().map(({ index, start }) => {
            const chat = chats[index];
            if (!chat) return null;
            const key = chatKey(chat);
            return (
              <div key={key} className="placed" style={{ top: start, height: ROW_PX }}>
                <ChatLink
                  id={optionId(index)}
                  chat={chat}
                  age={age(now - chat.updatedAt)}
                  nested={nested.has(chat)}
                  current={key === current}
                  pointed={index === pointed}
                  onOpen={open}
                />
              </div>
            );
          })}
        </div>
      </div>
      <PageMenu />
    </nav>
  );
}

function NoChats({ view: { status, size, error } }: { view: ChatListView }): ReactNode {
  if (size > 0)
    return <EmptyState title="No chat matches">Try fewer words, or all folders.</EmptyState>;
  if (status === 'live')
    return <EmptyState title="No chats yet">Your first prompt begins one.</EmptyState>;
  if (status !== 'failed') return <EmptyState title="Waiting for the daemon" />;
  return (
    <EmptyState title="The list could not be read">
      {error?.message} Reload to try again.
    </EmptyState>
  );
}
