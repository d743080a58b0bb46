// Reads the whole list over and over, in pages of the given size, and prints a dot for each page.
import { connect } from '../../../dist/client-node.js';

const [home, pageBytes] = process.argv.slice(2);
const client = await connect({ home });
const params = { withTools: true, _meta: { statechat: { pageBytes: Number(pageBytes) } } };
for (let cursor; ; process.stdout.write('.')) {
  cursor = (await client.request('_acpmux/sessions', { ...params, cursor })).nextCursor;
}
