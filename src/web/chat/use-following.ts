import type { Virtualizer } from '@tanstack/react-virtual';
import { useLayoutEffect, useRef } from 'react';

/** Scrolling down to this near the end takes up following again. */
const FOLLOW_PX = 24;
/** Positions are fractions of a pixel, and heights are rounded. */
const SLACK_PX = 2;

interface Following {
  follow(): void;
  /** Says if it was the person, going up. */
  noteScroll(scroller: Element): 'up' | undefined;
}

function distanceFromEnd({ scrollHeight, scrollTop, clientHeight }: Element): number {
  return scrollHeight - scrollTop - clientHeight;
}

/** Keeps the end in sight, until the person scrolls up. */
export function useFollowing(
  list: Virtualizer<HTMLDivElement, Element>,
  onChange: (following: boolean) => void,
): Following {
  const last = useRef({ top: 0, following: true }).current;
  const follow = (wanted: boolean): void => {
    last.following = wanted;
    onChange(wanted);
  };
  const keepUp = (): void => {
    const scroller = list.scrollElement;
    if (!scroller) return;
    if (last.following && distanceFromEnd(scroller) > SLACK_PX)
      scroller.scrollTop = scroller.scrollHeight;
    last.top = scroller.scrollTop;
  };

  // The virtualiser renders when a row changes size, as well as when rows come.
  useLayoutEffect(keepUp);
  // A permission card or a longer draft takes room from the transcript.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(keepUp);
    if (list.scrollElement) observer.observe(list.scrollElement);
    return () => observer.disconnect();
  }, [list]);

  return {
    follow() {
      follow(true);
      keepUp();
    },
    noteScroll(scroller) {
      const fromEnd = distanceFromEnd(scroller);
      const wentUp = scroller.scrollTop < last.top && fromEnd > SLACK_PX;
      if (wentUp) follow(false);
      else if (scroller.scrollTop > last.top && fromEnd < FOLLOW_PX) follow(true);
      last.top = scroller.scrollTop;
      return wentUp ? 'up' : undefined;
    },
  };
}
