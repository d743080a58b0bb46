import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { PeersResult } from '../../model/fleet/wire.js';
import { withConnection } from '../daemon/connection.js';
import { type Output, table } from '../output.js';

interface AddOptions {
  token?: string;
  allowCleartext?: boolean;
  wait: boolean;
}

function describe({ peers }: PeersResult): string {
  if (peers.length === 0) return '';
  const rows = peers.map(({ name, state, sessions, via, url, error }) => [
    name,
    state,
    String(sessions),
    via,
    url,
    error ?? '',
  ]);
  return table([['NAME', 'STATE', 'CHATS', 'VIA', 'URL', ''], ...rows]);
}

export default function host(command: Command, out: Output): void {
  command
    .command('add')
    .description('list another daemon’s chats here, or change its address or token')
    .argument('<name>', 'what to call it; its chats are then NAME/CHAT')
    .argument('<url>', 'its WebSocket listener, such as wss://lab.example.com')
    .option('--token <token>', 'its token, or - to read that from standard input')
    .option('--allow-cleartext', 'send the token to another machine without TLS')
    .option('--no-wait', 'do not wait for the first attempt to reach it')
    .action(async (name: string, url: string, options: AddOptions) => {
      const token = options.token === '-' ? await text(process.stdin) : options.token;
      const params = { ...options, name, url, token };
      const result = await withConnection((daemon) => daemon.request('_acpmux/peer_add', params));
      const peers = result.peers.filter((peer) => peer.name === name);
      out.result(result, describe({ peers }));
      if (peers[0]?.error) out.note(`${name} is saved, and will be tried again until it answers.`);
    });

  command
    .command('ls')
    .description('list the hosts, and how each is reached')
    .action(async () => {
      const result = await withConnection((daemon) => daemon.request('_acpmux/peers', {}));
      out.result(result, describe(result));
      const fleet = result._meta?.statechat?.fleet;
      if (fleet?.error) out.note(fleet.error, 'red');
      else if (fleet) out.note(`This host is ${fleet.name} on NATS (${fleet.state}).`);
      else if (result.peers.length === 0)
        out.note('No hosts. Add one: statechat host add NAME URL');
    });

  command
    .command('rm')
    .description('stop listing a host’s chats; the chats themselves stay with it')
    .argument('<name>')
    .action(async (name: string) => {
      out.result(await withConnection((daemon) => daemon.request('_acpmux/peer_remove', { name })));
    });
}
