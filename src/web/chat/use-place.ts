import type { Virtualizer } from '@tanstack/react-virtual';
import { useLayoutEffect, useRef, useState } from 'react';
import type { Item } from './items.js';

/** Scrolling down to this near the end takes up following again. */
const FOLLOW_PX = 24;
/** Positions are fractions of a pixel, and heights are rounded. */
const SLACK_PX = 2;

interface Place {
  /** Whether the end is kept in sight as the chat grows. */
  following: boolean;
  follow(): void;
  /** Says if it was the person, going up. */
  noteScroll(scroller: Element): 'up' | undefined;
}

/** Keeps the reader where they are: at the end, until they scroll up, and then on their row. */
export function usePlace(
  list: Virtualizer<HTMLDivElement, Element>,
  items: readonly Item[],
): Place {
  const [following, setFollowing] = useState(true);
  const last = useRef({ top: 0, following, firstKey: items[0]?.key, fromEnd: 0 }).current;
  const follow = (wanted: boolean): void => {
    last.following = wanted;
    setFollowing(wanted);
  };

  // The virtualiser renders when a row or the window changes size, as well as when rows come.
  useLayoutEffect(() => {
    const scroller = list.scrollElement;
    if (!scroller) return;
    const { firstKey } = last;
    last.firstKey = items[0]?.key;
    // It holds a row in place by its key, which a row loses when an older page has its beginning.
    const lostItsAnchor = firstKey !== last.firstKey && !items.some(({ key }) => key === firstKey);
    const fromEnd = last.following ? 0 : last.fromEnd;
    const wanted = scroller.scrollHeight - scroller.clientHeight - fromEnd;
    if ((last.following || lostItsAnchor) && Math.abs(scroller.scrollTop - wanted) > SLACK_PX) {
      scroller.scrollTop = wanted;
    }
    last.top = scroller.scrollTop;
    last.fromEnd = distanceFromEnd(scroller);
  });

  useLayoutEffect(() => {
    const scroller = list.scrollElement;
    if (!scroller) return;
    // A permission card or a longer draft takes room from the transcript.
    const observer = new ResizeObserver(() => {
      if (last.following) scroller.scrollTop = scroller.scrollHeight;
    });
    observer.observe(scroller);
    return () => observer.disconnect();
  }, [list, last]);

  return {
    following,
    follow() {
      follow(true);
      list.scrollToEnd();
    },
    noteScroll(scroller) {
      const fromEnd = distanceFromEnd(scroller);
      const wentUp = scroller.scrollTop < last.top && fromEnd > SLACK_PX;
      if (wentUp) follow(false);
      else if (scroller.scrollTop > last.top && fromEnd < FOLLOW_PX) follow(true);
      Object.assign(last, { top: scroller.scrollTop, fromEnd });
      return wentUp ? 'up' : undefined;
    },
  };
}

function distanceFromEnd({ scrollHeight, scrollTop, clientHeight }: Element): number {
  return scrollHeight - scrollTop - clientHeight;
}
