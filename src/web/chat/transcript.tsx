import { useVirtualizer } from '@tanstack/react-virtual';
import {
  memo,
  type ReactNode,
  type UIEvent,
  useCallback,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { Tab, TabView } from '../../client.js';
import { FoldChoices } from '../rows/fold.js';
import { Markdown } from '../rows/markdown.js';
import { Attachments, RowView, SendView } from '../rows/row-view.js';
import { Boundary } from '../ui/boundary.js';
import { CopyButton } from '../ui/copy-button.js';
import { IconButton } from '../ui/icon.js';
import { attempt } from '../ui/toasts.js';
import { heightOf, type Item, Itemiser } from './items.js';
import { useFollowing } from './use-following.js';
import { usePinning } from './use-pinning.js';

/** Room for the line above the first row, and for the one below the last. */
const MARGIN_PX = 40;
/** About what the tabs, the header and the composer take of the window's height. */
const CHROME_PX = 180;
/** This near the start, it asks for older turns. */
const LOAD_OLDER_PX = 600;

/** One chat's rows. It is keyed by its chat, so no element, size or position passes to another. */
export function Transcript({ tab, view }: { tab: Tab; view: TabView }): ReactNode {
  const { rows, sends, canLoadOlder, loadingOlder, running, permissions, status } = view;
  const [itemiser] = useState(() => new Itemiser());
  const [choices] = useState(() => new Map<string, boolean>());
  const items = useMemo(() => itemiser.itemsOf(rows, sends), [itemiser, rows, sends]);
  const scroller = useRef<HTMLDivElement>(null);

  const [following, setFollowing] = useState(true);
  const height = innerHeight - CHROME_PX;

  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => items[index]?.key ?? index, [items]),
    estimateSize: (index) => heightOf(items[index] as Item),
    anchorTo: 'end',
    paddingStart: MARGIN_PX,
    paddingEnd: MARGIN_PX,
    overscan: following ? 0 : 2,
    // So that the very first render is of the last rows.
    initialRect: { width: 0, height },
    initialOffset: () =>
      Math.max(
        0,
        items.reduce((sum, it) => sum + heightOf(it), 2 * MARGIN_PX - height),
      ),
  });

  usePinning(list, items);
  const place = useFollowing(list, setFollowing);

  // Sending is a wish to see the end.
  const lastSend = sends.at(-1)?.promptId;
  useLayoutEffect(() => {
    if (lastSend) place.follow();
  }, [lastSend]);

  const loadOlder = (): void => void attempt(() => tab.loadOlder());
  const mayLoadOlder = canLoadOlder && !loadingOlder && !view.error;
  // A page of records may make no row, and then there is nothing to scroll.
  const isBlank = rows.length === 0 && status === 'live';
  useEffect(() => {
    if (isBlank && mayLoadOlder) loadOlder();
  });
  const scrolled = ({ currentTarget }: UIEvent): void => {
    const wantsOlder =
      place.noteScroll(currentTarget) === 'up' && currentTarget.scrollTop < LOAD_OLDER_PX;
    if (wantsOlder && mayLoadOlder) loadOlder();
  };

  const inSight = list.getVirtualItems();
  return (
    <div className="transcript">
      <div
        ref={scroller}
        className="scroller"
        role="log"
        aria-live="off"
        aria-label="Transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        // Before the virtualiser hears of it and renders.
        onScrollCapture={scrolled}
      >
        <div className="column" style={{ height: list.getTotalSize() }}>
          {canLoadOlder && (
            <button
              type="button"
              className="button quiet older"
              disabled={loadingOlder}
              onClick={loadOlder}
            >
              {loadingOlder ? 'Loading older turns…' : 'Load older turns'}
            </button>
          )}
          <div className="placed" style={{ top: inSight[0]?.start }}>
            <FoldChoices value={choices}>
              {inSight.map(({ index, key }) => (
                <div key={key} ref={list.measureElement} data-index={index}>
                  <ItemView item={items[index] as Item} tab={tab} />
                </div>
              ))}
            </FoldChoices>
          </div>
          {running && status === 'live' && permissions.length === 0 && (
            <p className="working">
              <span className="spinner" /> Working
            </p>
          )}
        </div>
      </div>
      {!following && (
        <IconButton className="to-end" icon="down" label="Go to the end" onClick={place.follow} />
      )}
    </div>
  );
}

const ItemView = memo(function ItemView({ item, tab }: { item: Item; tab: Tab }): ReactNode {
  if (item.send) {
    return (
      <article className="row" data-role="user" data-kind="message" data-pending>
        <SendView send={item.send} />
      </article>
    );
  }
  if (item.piece) {
    const { row, piece } = item;
    const isLast = piece.end === row.text.length;
    return (
      <article
        className="row"
        data-role={row.role}
        data-kind="message"
        data-goes-on={piece.start > 0}
      >
        <div
          className="markdown said"
          data-has-lead={piece.lead !== ''}
          data-cut-short={piece.cutShort}
        >
          <Markdown text={piece.lead + row.text.slice(piece.start, piece.end)} />
        </div>
        {isLast && <Attachments attachments={row.attachments} />}
        {isLast && <CopyButton text={row.text} label="Copy the message" />}
      </article>
    );
  }
  const { row } = item;
  return (
    <article className="row" data-role={row.role} data-kind={row.kind}>
      <Boundary fallback={<p className="aside">{`This ${row.kind} row could not be drawn.`}</p>}>
        <RowView row={row} tab={tab} />
      </Boundary>
    </article>
  );
});
