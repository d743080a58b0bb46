import { type ReactNode, useEffect, useRef, useSyncExternalStore } from 'react';
import { useView } from '../chat/use-view.js';
import { titleOf } from '../ui/format.js';
import { IconButton } from '../ui/icon.js';
import { StatusDot } from '../ui/status-dot.js';
import { useStore } from '../ui/store.js';
import { useSession } from './session.js';
import { keysOf } from './shortcuts.js';
import type { OpenTab } from './workspace.js';

export function TabStrip({ onShowList }: { onShowList(): void }): ReactNode {
  const { workspace } = useSession();
  const { tabs, active } = useStore(workspace.layout);
  return (
    <div className="tab-strip">
      <IconButton className="narrow-only" icon="menu" label="Show chats" onClick={onShowList} />
      <div role="tablist" aria-label="Open chats">
        {tabs.map((open) => (
          <TabHandle key={open.id} open={open} selected={open === active} />
        ))}
      </div>
      <IconButton
        icon="plus"
        label="New chat"
        keys={keysOf('newTab')}
        onClick={() => workspace.openInNewTab(null)}
      />
    </div>
  );
}

function TabHandle({ open, selected }: { open: OpenTab; selected: boolean }): ReactNode {
  const { workspace, chats } = useSession();
  const chat = useView(open.tab, (view) => view.chat);
  const title = useView(open.tab, ({ heading, chat, status }) => {
    if (heading) return titleOf(heading);
    return chat && (status === 'failed' ? 'Not opened' : 'Opening…');
  });
  const status = useView(open.tab, ({ detail }) => detail?.status);
  const unread = useSyncExternalStore(chats.subscribe, () => !!chat && chats.get(chat)?.unread);
  const handle = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (selected) handle.current?.scrollIntoView({ inline: 'nearest', block: 'nearest' });
  }, [selected]);
  useEffect(() => {
    const mark = status === 'waiting' ? '● ' : '';
    if (selected) document.title = title ? `${mark}${title} · statechat` : 'statechat';
  }, [selected, title, status]);

  return (
    <div ref={handle} className="tab-handle" data-selected={selected} data-unread={unread}>
      <button
        type="button"
        role="tab"
        aria-selected={selected}
        onClick={() => workspace.activate(open)}
        onAuxClick={({ button }) => button === 1 && workspace.close(open)}
      >
        {chat && <StatusDot status={status ?? 'idle'} />}
        <bdi className="clip">{title ?? 'New chat'}</bdi>
      </button>
      <IconButton
        icon="close"
        label="Close the tab"
        keys={keysOf('closeTab')}
        onClick={() => workspace.close(open)}
      />
    </div>
  );
}
