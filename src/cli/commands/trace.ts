import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { Link } from '../../actors/link.js';
import { messageOf, StatechatError } from '../../model/errors.js';
import { chatKey } from '../../model/summary.js';
import { type Trace, traceOfChat } from '../../model/trace/trace.js';
import type {} from '../../model/trace/wire.js';
import { ifRunning } from '../daemon/connection.js';
import type { Output } from '../output.js';

export default function trace(command: Command, out: Output): void {
  command
    .argument('[name]', 'keep only the actors of this chat, and those that serve all chats')
    .option('-o, --output <file>', 'where to save it (default: statechat-trace-<time>.json)')
    .action(async (name: string | undefined, { output }: { output?: string }) => {
      // A daemon that was started for this would have nothing to tell.
      const recorded = await ifRunning((link) => readTrace(link, name));
      if (!recorded) {
        const message = 'No daemon is running, and a trace lasts only as long as its daemon.';
        throw new StatechatError('connection.unreachable', message);
      }
      const time = new Date(recorded.savedAt).toISOString().replaceAll(/[-:.]/g, '');
      const file = output ?? `statechat-trace-${time}.json`;
      await writeFile(file, JSON.stringify(recorded), { mode: 0o600 }).catch((error: unknown) => {
        const message = `Cannot write ${file}: ${messageOf(error)}. Choose another with --output.`;
        throw new StatechatError('trace.not_written', message);
      });
      const steps = recorded.steps.length;
      out.result({ file, steps }, `Saved ${steps} steps to ${file}`);
    });
}

async function readTrace(link: Link, sessionId: string | undefined): Promise<Trace> {
  const whole = await link.request('_statechat/trace', {});
  if (sessionId === undefined) return whole;
  return traceOfChat(whole, chatKey(await link.request('_acpmux/info', { sessionId })));
}
