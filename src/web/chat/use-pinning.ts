import type { Virtualizer } from '@tanstack/react-virtual';
import { useLayoutEffect, useRef, useState } from 'react';
import { findEndOf, type Item } from './items.js';

/** A point that is so much of the way down an item, and must stay this far below the top. */
interface Pin {
  index: number;
  share: number;
  belowTopPx: number;
}

/**
 * The virtualiser holds the top row in place by its key, which a row loses when an older page turns
 * out to hold its beginning. This pins another point instead, while the new rows are measured.
 */
export function usePinning(
  list: Virtualizer<HTMLDivElement, Element>,
  items: readonly Item[],
): void {
  const [pin, setPin] = useState<Pin>();
  const drawn = useRef<{ item: Item; end: number }[]>([]);
  const firstKey = useRef(items[0]?.key);
  // Read before this render changes the scroller's height, and with it perhaps the position.
  const top = firstKey.current === items[0]?.key ? undefined : list.scrollElement?.scrollTop;

  useLayoutEffect(() => {
    const found = top === undefined ? undefined : pinOf(drawn.current, top, items);
    const point = found ?? pin;
    // Each move brings other rows into sight, so it renders again until none is needed.
    if (point) setPin(moveTo(list, point) || found ? { ...point } : undefined);
    firstKey.current = items[0]?.key;
    drawn.current = list.getVirtualItems().flatMap(({ index, end }) => {
      const item = items[index];
      return item ? { item, end } : [];
    });
  });
}

/** Says whether it had to move. */
function moveTo(
  list: Virtualizer<HTMLDivElement, Element>,
  { index, share, belowTopPx }: Pin,
): boolean {
  const scroller = list.scrollElement as HTMLDivElement;
  const before = scroller.scrollTop;
  // During a scroll the virtualiser would measure rows, and hear of the move, only after a paint.
  for (const row of scroller.querySelectorAll<HTMLElement>('[data-index]')) {
    list.resizeItem(list.indexFromElement(row), row.offsetHeight);
  }
  // This brings the measurements up to date.
  list.getTotalSize();
  const { start = 0, size = 0 } = list.measurementsCache[index] ?? {};
  scroller.scrollTop = start + size * share - belowTopPx;
  list.scrollOffset = scroller.scrollTop;
  return scroller.scrollTop !== before;
}

function pinOf(
  drawn: { item: Item; end: number }[],
  top: number,
  items: readonly Item[],
): Pin | undefined {
  const [first, ...others] = drawn.filter(({ end }) => end > top);
  const indexOf = (item: Item): number => items.findIndex(({ key }) => key === item.key);
  if (!first || indexOf(first.item) >= 0) return undefined;
  const kept = others.find(({ item }) => indexOf(item) >= 0);
  if (kept) return { index: indexOf(kept.item), share: 1, belowTopPx: kept.end - top };
  const moved = findEndOf(first.item, items);
  return moved && { ...moved, belowTopPx: first.end - top };
}
