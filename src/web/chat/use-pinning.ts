import type { Virtualizer } from '@tanstack/react-virtual';
import { useEffect, useLayoutEffect, useRef, useState } from 'react';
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
    const scroller = list.scrollElement;
    const found = top === undefined ? undefined : pinOf(drawn.current, top, items);
    const point = found ?? pin;
    const measured = point && list.measurementsCache[point.index];
    if (scroller && measured) {
      scroller.scrollTop = measured.start + measured.size * point.share - point.belowTopPx;
      // It would not hear of that until the next frame, and would draw this one from the old place.
      list.scrollOffset = scroller.scrollTop;
    }
    if (found) setPin(found);
    firstKey.current = items[0]?.key;
    drawn.current = list.getVirtualItems().flatMap(({ index, end }) => {
      const item = items[index];
      return item ? { item, end } : [];
    });
  });

  useEffect(() => {
    if (!pin) return;
    let frame = requestAnimationFrame(() => {
      frame = requestAnimationFrame(() => setPin(undefined));
    });
    return () => cancelAnimationFrame(frame);
  }, [pin]);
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
