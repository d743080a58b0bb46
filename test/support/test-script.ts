import { once } from 'node:events';

/**
 * Plays the command in a prompt: `chunks N [SIZE]`, `ask KIND`, `wait` (until cancelled), `hang`
 * (even then), `die`, `fail`, `settings`, `blocks` or `output SIZE`. Anything else is echoed.
 */
export async function testScript(turn) {
  const [command, first, second] = turn.text.split(' ');
  switch (command) {
    case 'chunks':
      for (let index = 0; index < Number(first); index++) {
        turn.say(`${index} `.padEnd(Number(second ?? 0), '.'));
        if (index % 100 === 99) await turn.drained();
      }
      return;
    case 'ask':
      return turn.say(
        await turn.ask({ toolCallId: crypto.randomUUID(), title: 'A tool', kind: first }),
      );
    case 'wait':
      turn.say('waiting');
      return turn.signal.aborted || once(turn.signal, 'abort');
    case 'hang':
      turn.say('hanging');
      return new Promise(() => {});
    case 'die':
      return turn.die();
    case 'fail':
      throw new Error('the model is overloaded');
    case 'settings':
      return turn.say(JSON.stringify(turn.settings));
    case 'blocks':
      return turn.say(JSON.stringify(turn.blocks));
    case 'output': {
      const content = [
        { type: 'content', content: { type: 'text', text: 'x'.repeat(Number(first)) } },
      ];
      return turn.update({
        sessionUpdate: 'tool_call',
        toolCallId: 'big',
        title: 'Big',
        status: 'completed',
        content,
      });
    }
    default:
      return turn.say(turn.text);
  }
}
