import type { ReactNode } from 'react';
import { type ChatDetail, POLICIES, type Policy, type Tab } from '../../client.js';
import { useView } from '../chat/use-view.js';
import { attempt } from '../ui/toasts.js';

export const POLICY_WORDS: Record<Policy, string> = {
  ask: 'Ask every time',
  'approve-reads': 'Allow reads',
  'approve-edits': 'Allow reads and edits',
  'approve-all': 'Allow everything',
  'deny-all': 'Deny everything',
};

interface ChoiceProps {
  label: string;
  value: string;
  options: { value: string; name: string }[];
  choose(value: string): Promise<void>;
}

/** It shows what the daemon says is so, and so goes back by itself if a change is refused. */
function Choice({ label, value, options, choose }: ChoiceProps): ReactNode {
  const isOffered = options.some((option) => option.value === value);
  return (
    <select
      className="quiet-select"
      aria-label={label}
      title={label}
      value={value}
      onChange={({ target }) => attempt(() => choose(target.value))}
    >
      {[...options, ...(isOffered ? [] : [{ value, name: value }])].map(({ value, name }) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </select>
  );
}

function Option({
  tab,
  option,
}: {
  tab: Tab;
  option: NonNullable<ChatDetail['configOptions']>[number];
}): ReactNode {
  if (option.type === 'boolean') {
    const flip = (): Promise<void> => tab.setOption(option.id, !option.currentValue);
    return (
      <label className="check">
        <input type="checkbox" checked={option.currentValue} onChange={() => attempt(flip)} />
        {option.name}
      </label>
    );
  }
  if (option.type !== 'select') return null;
  return (
    <Choice
      label={option.name}
      value={option.currentValue}
      options={option.options.flatMap((it) => ('group' in it ? it.options : [it]))}
      choose={(value) => tab.setOption(option.id, value)}
    />
  );
}

/** The agent's mode, model and other options, and the chat's permission policy. */
export function Settings({ tab }: { tab: Tab }): ReactNode {
  const options = useView(tab, ({ detail }) => detail?.configOptions) ?? [];
  const modes = useView(tab, ({ detail }) => detail?.modes);
  const models = useView(tab, ({ detail }) => detail?.models);
  const policy = useView(tab, ({ detail }) => detail?.policy);
  const usage = useView(tab, ({ detail }) => detail?.usage);
  // Agents offer a mode or a model in an older way, as an option, or both.
  const isOption = (category: string): boolean => options.some((it) => it.category === category);
  return (
    <>
      {modes && !isOption('mode') && (
        <Choice
          label="Mode"
          value={modes.currentModeId}
          options={modes.availableModes.map(({ id, name }) => ({ value: id, name }))}
          choose={(mode) => tab.setMode(mode)}
        />
      )}
      {models && !isOption('model') && (
        <Choice
          label="Model"
          value={models.currentModelId}
          options={models.availableModels.map(({ modelId, name }) => ({ value: modelId, name }))}
          choose={(model) => tab.setModel(model)}
        />
      )}
      {options.map((option) => (
        <Option key={option.id} tab={tab} option={option} />
      ))}
      {policy && (
        <Choice
          label="Permissions"
          value={policy}
          options={POLICIES.map((value) => ({ value, name: POLICY_WORDS[value] }))}
          choose={(value) => tab.setPolicy(value as Policy)}
        />
      )}
      {!!usage?.size && (
        <span className="usage">{`${Math.round((100 * usage.used) / usage.size)}% of context`}</span>
      )}
    </>
  );
}
