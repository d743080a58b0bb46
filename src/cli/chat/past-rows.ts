import type { Row } from '../../model/row.js';
import { withClient } from '../daemon/client.js';

/** The end of a chat, read further and further back until `enough` is true or nothing is left. */
export function pastRows(
  key: string,
  enough: (rows: readonly Row[]) => boolean,
): Promise<readonly Row[]> {
  return withClient({}, async (client) => {
    const tab = client.openTab(key, { onPermission: () => undefined });
    await tab.ready();
    while (tab.view.canLoadOlder && !enough(tab.view.rows)) await tab.loadOlder();
    return tab.view.rows;
  });
}
