import { STDERR_TAIL_CHARS } from '../../model/limits.js';
import { tail } from '../../model/text.js';

/** The end of what an agent wrote outside the protocol. */
export class AgentOutput {
  #text = '';

  add(text: string): void {
    this.#text = tail(this.#text + text, STDERR_TAIL_CHARS);
  }

  lines(): string[] {
    return this.#text.split(/\r?\n/).filter((line) => line.trim() !== '');
  }
}
