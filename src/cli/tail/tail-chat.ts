import { StatechatError } from '../../model/errors.js';
import { withClient } from '../daemon/client.js';
import type { Output } from '../output.js';
import { printFeed, type RowFeed } from './follow-rows.js';
import { type TailFlags, tailFile } from './tail-file.js';

/** Prints a chat's end. A transcript on this machine is read as a file; of any other, `lines` counts rows. */
export async function tailChat(
  key: string,
  flags: TailFlags,
  out: Output,
  signal: AbortSignal,
): Promise<void> {
  const needsDaemon = (): boolean => !flags.follow;
  const path = await withClient({ signal, needsDaemon }, async (client) => {
    const { peer, _meta } = await client.request('_acpmux/info', { sessionId: key }, { signal });
    if (!peer && _meta?.statechat?.source === 'transcript') return _meta.statechat.path;
    const tab = client.openTab(key, { onPermission: () => undefined });
    await tab.ready({ signal });
    const { lines = tab.view.rows.length, follow = false } = flags;
    // The first row that is loaded may begin in an earlier page, so one more is read.
    while (flags.lines && tab.view.canLoadOlder && tab.view.rows.length <= lines)
      await tab.loadOlder({ signal });
    const first = tab.view;
    const look: RowFeed['look'] = async () => {
      const isNumbered = (view: typeof tab.view): boolean =>
        view.rows.every(({ seq }) => seq !== null);
      const { rows, epoch, status, error } = await tab.until(
        (view) => !out.json || view.error || isNumbered(view),
        { signal },
      );
      if (status === 'failed' && error) throw new StatechatError(error.reason, error.message);
      // A position in the first file says nothing about the one that replaced it.
      const lastLeftOut = epoch === first.epoch ? (first.rows.at(-lines - 1)?.position ?? 0) : 0;
      return { rows: rows.filter(({ position }) => position > lastLeftOut), epoch };
    };
    await printFeed({ subscribe: tab.subscribe, look }, out, follow, signal);
    return undefined;
  });
  if (path) await tailFile(path, flags, out, signal);
}
