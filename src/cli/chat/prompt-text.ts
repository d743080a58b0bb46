import { MAX_MESSAGE_BYTES } from '../../model/limits.js';
import { usageError } from '../failure.js';
import { inputText } from './input-text.js';

async function standardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_MESSAGE_BYTES) {
      throw usageError(
        `The prompt is over the limit of ${MAX_MESSAGE_BYTES} bytes. Save it in a file, and tell the agent the path.`,
      );
    }
    chunks.push(chunk);
  }
  return inputText(Buffer.concat(chunks));
}

/** The prompt in a command's arguments, where a lone `-` stands for standard input. */
export async function promptText(words: readonly string[]): Promise<string> {
  const text = words.length === 1 && words[0] === '-' ? await standardInput() : words.join(' ');
  if (text.trim() === '') throw usageError('The prompt is empty. Give some text.');
  return text;
}
