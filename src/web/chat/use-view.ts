import { useSelector } from '@xstate/react';
import type { Tab, TabView } from '../../client.js';

/** One part of a tab's view. The component renders when that part changes, and not as rows stream. */
export function useView<T>(tab: Tab, part: (view: TabView) => T): T {
  return useSelector(tab.actor, ({ context }) => part(context.view));
}

export function isTranscript({ detail }: TabView): boolean {
  return detail?._meta?.statechat?.source === 'transcript';
}
