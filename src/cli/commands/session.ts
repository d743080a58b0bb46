import { Argument, type Command } from 'commander';
import { notFound } from '../../model/errors.js';
import { POLICIES, type Policy } from '../../model/policy.js';
import { chatKey } from '../../model/summary.js';
import { withConnection } from '../daemon/connection.js';
import type { Output } from '../output.js';
import { adopt } from '../session/adopt.js';
import { answer } from '../session/answer.js';
import { info } from '../session/info.js';
import { mode, model, option } from '../session/settings.js';
import type { Subject } from '../session/subject.js';

async function cancel({ connection, out, chat, sessionId }: Subject): Promise<void> {
  const { turn } = chat;
  if (turn) await connection.request('session/cancel', { sessionId });
  const text = turn
    ? `Cancelling the turn of ${chat.name}.`
    : `${chat.name} has no turn to cancel.`;
  out.result({ sessionId, cancelled: turn?.turnId ?? null }, text);
}

async function rename({ connection, out, sessionId }: Subject, newName: string): Promise<void> {
  const renamed = await connection.request('_acpmux/rename', { sessionId, newName });
  out.result(renamed, renamed.name);
}

async function stop({ connection, out, chat, sessionId }: Subject): Promise<void> {
  const text = `Stopped the agent of ${chat.name}. The next prompt starts it again.`;
  out.result(await connection.request('_acpmux/kill', { sessionId }), text);
}

async function remove({ connection, out, chat, sessionId, typed }: Subject): Promise<void> {
  // Run twice, `rm build` would otherwise go on to delete `build-2`.
  if (![chat.name, chat.sessionId, sessionId].includes(typed)) {
    const message = `There is no chat "${typed}". Deleting takes a whole name or id, such as "${chat.name}".`;
    throw notFound('session.not_found', message);
  }
  const reply = await connection.request('_acpmux/kill', { sessionId, purge: true });
  out.result(reply, `Deleted ${chat.name}.`);
}

async function setPolicy(
  { connection, out, chat, sessionId }: Subject,
  policy?: Policy,
): Promise<void> {
  const now = policy ? await connection.request('_acpmux/set_policy', { sessionId, policy }) : chat;
  out.result({ sessionId, policy: now.policy }, now.policy);
}

export default function session(command: Command, out: Output): void {
  function verb<Args extends unknown[]>(
    name: string,
    description: string,
    act: (subject: Subject, ...args: Args) => Promise<void>,
  ): Command {
    return command
      .command(name)
      .description(description)
      .argument('<chat>', 'its name or id, or the start of either')
      .action((key: string, ...args) =>
        withConnection(async (connection) => {
          const chat = await connection.request('_acpmux/info', { sessionId: key });
          await act(
            { connection, out, chat, sessionId: chatKey(chat), typed: key },
            ...(args as Args),
          );
        }),
      );
  }

  verb('info', 'say what a chat is, and what it is waiting for', info);
  verb('cancel', 'cancel the running turn', cancel);
  verb('allow', 'allow what a chat is asking to do', answer('allow'))
    .argument('[option]', 'the id of another option to choose, such as one that always allows')
    .option('--id <permission>', 'answer only this request, as `pending` names it');
  verb('deny', 'deny it', answer('deny'))
    .argument('[option]', 'the id of another option to choose')
    .option('--id <permission>', 'answer only this request, as `pending` names it');
  verb('rename', 'give a chat another name', rename).argument('<name>');
  verb('stop', "stop a chat's agent, and keep the chat", stop);
  verb('rm', 'stop its agent, and delete the chat', remove);
  verb('adopt', "go on with a transcript's chat, through its own agent", adopt).option(
    '--force',
    'even if its last turn is still open',
  );
  verb('mode', "list or set the agent's mode", mode).argument('[mode]');
  verb('model', 'list or set the model', model).argument('[model]');
  verb('option', "list or set the agent's options", option)
    .argument('[option]')
    .argument('[value]');
  verb('policy', 'show or set the permission policy', setPolicy).addArgument(
    new Argument('[policy]').choices(POLICIES),
  );
}
