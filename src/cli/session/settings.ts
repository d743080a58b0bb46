import type { SessionConfigOption } from '@agentclientprotocol/sdk';
import { offeredBy } from '../../model/config-options.js';
import { usageError } from '../failure.js';
import { table } from '../output.js';
import type { Subject } from './subject.js';

interface Choice {
  id: string;
  name: string;
}

function choicesOf(option: SessionConfigOption): Choice[] {
  if (option.type === 'boolean') return ['true', 'false'].map((id) => ({ id, name: '' }));
  return offeredBy(option).map(({ value, name }) => ({ id: value, name }));
}

function showChoices(
  { out, chat, sessionId }: Subject,
  current: string | null,
  choices: Choice[],
): void {
  const rows = choices.map(({ id, name }) => [id === current ? '*' : '-', id, name]);
  out.result({ sessionId, current, choices }, table(rows));
  if (choices.length === 0) out.note(`The agent of ${chat.name} offers no choice of this.`);
}

/** `session mode`. */
export async function mode(subject: Subject, modeId?: string): Promise<void> {
  const { connection, out, chat, sessionId } = subject;
  if (!modeId) return showChoices(subject, chat.currentModeId, chat.modes?.availableModes ?? []);
  await connection.request('session/set_mode', { sessionId, modeId });
  out.result({ sessionId, current: modeId }, modeId);
}

/** `session model`. Agents offer models as an option, or in ACP's older way, or both. */
export async function model(subject: Subject, modelId?: string): Promise<void> {
  const { connection, out, chat, sessionId } = subject;
  if (modelId) {
    await connection.request('session/set_model', { sessionId, modelId });
    return out.result({ sessionId, current: modelId }, modelId);
  }
  const offered = chat.configOptions?.find(({ category }) => category === 'model');
  const older = (chat.models?.availableModels ?? []).map((it) => ({
    id: it.modelId,
    name: it.name,
  }));
  showChoices(subject, chat.model, offered ? choicesOf(offered) : older);
}

/** `session option`. */
export async function option(subject: Subject, configId?: string, text?: string): Promise<void> {
  const { connection, out, chat, sessionId } = subject;
  const options = chat.configOptions ?? [];
  if (!configId) {
    const rows = options.map(({ id, currentValue, name }) => [id, String(currentValue), name]);
    out.result({ sessionId, options }, table(rows));
    if (options.length === 0) out.note(`The agent of ${chat.name} offers no options.`);
    return;
  }
  const found = options.find(({ id }) => id === configId);
  if (!found) {
    const ids = options.map(({ id }) => id).join(', ') || 'none';
    throw usageError(`The agent has no option "${configId}". Its options are: ${ids}.`);
  }
  if (text === undefined) return showChoices(subject, String(found.currentValue), choicesOf(found));
  if (found.type === 'boolean' && text !== 'true' && text !== 'false') {
    throw usageError(`The option "${configId}" is true or false.`);
  }
  const value = found.type === 'boolean' ? text === 'true' : text;
  await connection.request('session/set_config_option', { sessionId, configId, value });
  out.result({ sessionId, current: text }, text);
}
