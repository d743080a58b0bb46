import pLimit from 'p-limit';
import type { PermissionRequest } from '../../model/record.js';
import type { Output } from '../output.js';
import type { Keyboard } from './keyboard.js';
import { type Answer, answerIn, describeOptions, describeRequest } from './permission-text.js';

/** Gives undefined if nobody answered, or if the signal says that someone else did. */
export type Asker = (
  request: PermissionRequest,
  signal: AbortSignal,
) => Promise<Answer | undefined>;

/** Puts permission requests to whoever is at the keyboard, one at a time. */
export function keyboardAsker(keyboard: Keyboard, out: Output): Asker {
  const oneAtATime = pLimit(1);
  return (request, signal) =>
    oneAtATime(() => {
      if (signal.aborted) return undefined;
      out.stdout.endLine();
      out.stderr.line('The agent asks for permission:', 'yellow');
      out.stderr.line(describeRequest(request), 'bold');
      out.stderr.line(describeOptions(request.options));
      return keyboard.ask('Allow? ', (line) => answerIn(line, request.options), signal);
    });
}
