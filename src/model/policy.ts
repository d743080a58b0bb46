import type { PermissionOption, RequestPermissionOutcome } from '@agentclientprotocol/sdk';
import type { PermissionRequest } from './record.js';

export const POLICIES = [
  'ask',
  'approve-reads',
  'approve-edits',
  'approve-all',
  'deny-all',
] as const;
export type Policy = (typeof POLICIES)[number];
export type Verdict = 'allow' | 'deny';

const READS = ['read', 'search', 'fetch', 'think'];

/** What a policy says to a request, or undefined if a person must be asked. */
function verdictOf(policy: Policy, toolKind: string): Verdict | undefined {
  if (policy === 'deny-all') return 'deny';
  const allowed =
    policy === 'approve-all' ||
    (policy === 'approve-edits' && toolKind === 'edit') ||
    (policy !== 'ask' && READS.includes(toolKind));
  return allowed ? 'allow' : undefined;
}

/**
 * The option that carries out a verdict. Ids and order differ between agents, so this goes by
 * kind. It never allows "always", which would grant more than was asked.
 */
export function optionFor(
  options: readonly PermissionOption[],
  verdict: Verdict,
): PermissionOption | undefined {
  const ofKind = (kind: string) => options.find((option) => option.kind === kind);
  return verdict === 'allow'
    ? ofKind('allow_once')
    : (ofKind('reject_once') ?? ofKind('reject_always'));
}

/** The policy's own answer to a request, or undefined if a person must be asked. */
export function policyAnswer(
  policy: Policy,
  { toolCall, options }: PermissionRequest,
): RequestPermissionOutcome | undefined {
  const verdict = verdictOf(policy, toolCall.kind ?? 'other');
  if (!verdict) return undefined;
  const option = optionFor(options, verdict);
  if (option) return { outcome: 'selected', optionId: option.optionId };
  return verdict === 'deny' ? { outcome: 'cancelled' } : undefined;
}
