import type { SessionConfigOption, SessionUpdate } from '@agentclientprotocol/sdk';
import { dequal } from 'dequal/lite';
import type { ChatLog } from '../../io/store/chat-log.js';
import { offeredBy, selected } from '../../model/config-options.js';
import { hasReason, invalidParams } from '../../model/errors.js';
import type { Choices } from '../../model/hosted-chat.js';
import type { AgentLink } from './agent-link.js';
import { agentSessionIdOf } from './agent-session.js';

function valuesOf(option: SessionConfigOption): (string | boolean)[] {
  if (option.type === 'boolean') return [true, false];
  return offeredBy(option).map((it) => it.value);
}

function checkOffered(what: string, value: unknown, offered: readonly unknown[]): void {
  if (offered.includes(value)) return;
  const choices = offered.length > 0 ? `It offers: ${offered.join(', ')}.` : 'It offers none.';
  throw invalidParams('setting.not_offered', `The agent has no ${what} "${value}". ${choices}`);
}

/**
 * A chat's mode, model and options. With an agent, a change goes to it first; without one, it is
 * checked against what the last agent offered and waits for the next.
 */
export class Settings {
  readonly #log: ChatLog;
  readonly #link: AgentLink | undefined;

  constructor(log: ChatLog, link?: AgentLink) {
    this.#log = log;
    this.#link = link;
  }

  async setMode(modeId: string): Promise<void> {
    const { modes } = this.#log.detail;
    const option = this.#optionFor('mode');
    if (!modes && option) return this.setOption(option.id, modeId);
    checkOffered('mode', modeId, modes?.availableModes.map((mode) => mode.id) ?? []);
    if (this.#link) await this.#ask('session/set_mode', { modeId });
    if (option) this.#showOptions(this.#optionsWith(option.id, modeId));
    if (this.#log.detail.currentModeId !== modeId) {
      this.#show({ sessionUpdate: 'current_mode_update', currentModeId: modeId });
    }
    this.#choose({ modeId });
  }

  async setModel(modelId: string): Promise<void> {
    const option = this.#optionFor('model');
    const { models } = this.#log.detail;
    const listed = models?.availableModels.map((model) => model.modelId) ?? [];
    // Codex offers both ways, each with names of its own.
    if (option && (valuesOf(option).includes(modelId) || !listed.includes(modelId))) {
      return this.setOption(option.id, modelId);
    }
    checkOffered('model', modelId, listed);
    if (this.#link) await this.#ask('session/set_model', { modelId });
    this.#log.patch('model', {
      model: modelId,
      models: models && { ...models, currentModelId: modelId },
    });
    this.#choose({ modelId });
  }

  async setOption(configId: string, value: string | boolean): Promise<void> {
    const options = this.#log.detail.configOptions ?? [];
    const option = options.find(({ id }) => id === configId);
    if (!option)
      return checkOffered(
        'option',
        configId,
        options.map(({ id }) => id),
      );
    // Agents take more names for a model than they list, so a running one is the judge.
    if (!this.#link || option.category !== 'model') checkOffered(configId, value, valuesOf(option));
    const type = typeof value === 'boolean' ? { type: 'boolean' } : {};
    const reply =
      this.#link && (await this.#ask('session/set_config_option', { configId, ...type, value }));
    const offered = reply?.configOptions;
    this.#showOptions(Array.isArray(offered) ? offered : this.#optionsWith(configId, value));
    if (option.category === 'mode') this.#choose({ modeId: String(value) });
    else if (option.category === 'model') this.#choose({ modelId: String(value) });
    else this.#choose({ options: { ...this.#log.setup.choices.options, [configId]: value } });
  }

  /** Keeps a mode that the agent moved to itself, as on leaving its plan mode, as the choice. */
  follow(update: SessionUpdate): void {
    const modeId =
      update.sessionUpdate === 'current_mode_update'
        ? update.currentModeId
        : update.sessionUpdate === 'config_option_update'
          ? selected(this.#log.detail.configOptions, 'mode')
          : undefined;
    if (typeof modeId === 'string') this.#choose({ modeId });
  }

  /** Gives a new agent process the chat's choices. The mode goes last: the others can reset it. */
  async restore(askingMode: string | undefined): Promise<void> {
    const { modeId = askingMode, modelId, options } = this.#log.setup.choices;
    if (modelId) await this.#tolerate(`model ${modelId}`, this.setModel(modelId));
    for (const [id, value] of Object.entries(options)) {
      await this.#tolerate(`option ${id}`, this.setOption(id, value));
    }
    if (!modeId) return;
    // An agent that cannot be put in its asking mode must not start.
    if (modeId === askingMode) return this.setMode(modeId);
    const restored = await this.#tolerate(`mode ${modeId}`, this.setMode(modeId));
    if (!restored && askingMode) await this.setMode(askingMode);
  }

  /** A choice that has lapsed is noted and the chat goes on; in a new chat it is a mistake. */
  async #tolerate(what: string, change: Promise<void>): Promise<boolean> {
    try {
      await change;
      return true;
    } catch (error) {
      if (this.#log.detail.turnCount === 0) throw error;
      if (!hasReason(error, 'setting.not_offered', 'agent.error')) throw error;
      const text = `The chat's ${what} could not be restored. ${error.message}`;
      this.#log.append('hub_notice', { reason: 'setting_lost', text });
      return false;
    }
  }

  async #ask(method: string, params: object) {
    const sessionId = agentSessionIdOf(this.#log);
    return this.#link?.request<{ configOptions: SessionConfigOption[] }>(method, {
      sessionId,
      ...params,
    });
  }

  #optionFor(category: 'mode' | 'model'): SessionConfigOption | undefined {
    return this.#log.detail.configOptions?.find((option) => option.category === category);
  }

  #optionsWith(configId: string, currentValue: string | boolean): SessionConfigOption[] {
    return (this.#log.detail.configOptions ?? []).map((option) =>
      option.id === configId ? ({ ...option, currentValue } as SessionConfigOption) : option,
    );
  }

  #showOptions(configOptions: SessionConfigOption[]): void {
    if (dequal(configOptions, this.#log.detail.configOptions)) return;
    this.#show({ sessionUpdate: 'config_option_update', configOptions });
  }

  /** Agents do not announce a change that they were asked for, but other clients must see it. */
  #show(update: SessionUpdate): void {
    this.#log.appendUpdate({ sessionId: agentSessionIdOf(this.#log), update });
  }

  #choose(change: Partial<Choices>): void {
    const choices = { ...this.#log.setup.choices, ...change };
    if (!dequal(choices, this.#log.setup.choices)) this.#log.configure({ choices });
  }
}
