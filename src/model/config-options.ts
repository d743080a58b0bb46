import type {
  SessionConfigOption,
  SessionConfigSelect,
  SessionConfigSelectOption,
} from '@agentclientprotocol/sdk';

/** The current value of the option that selects the agent's mode or model, if it has one. */
export function selected(
  options: readonly SessionConfigOption[] | null,
  category: 'mode' | 'model',
): string | undefined {
  const value = options?.find((option) => option?.category === category)?.currentValue;
  return typeof value === 'string' ? value : undefined;
}

/** What a select offers, whether or not the agent groups it. */
export function offeredBy({ options }: SessionConfigSelect): SessionConfigSelectOption[] {
  return options.flatMap((entry) => ('group' in entry ? entry.options : [entry]));
}
