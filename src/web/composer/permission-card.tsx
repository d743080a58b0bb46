import type { ReactNode } from 'react';
import type { PendingPermission, PermissionAnswer, Tab, ToolRow } from '../../client.js';
import { useView } from '../chat/use-view.js';
import { Diffs } from '../rows/diff.js';
import { LongText } from '../rows/long-text.js';
import { ToolInput, unmasked } from '../rows/tool-input.js';
import { keysOf, useShortcut } from '../shell/shortcuts.js';
import { Boundary } from '../ui/boundary.js';
import { Icon } from '../ui/icon.js';
import { attempt } from '../ui/toasts.js';

const SHORTCUT_OF: Record<string, 'allow' | 'deny'> = { allow_once: 'allow', reject_once: 'deny' };

interface PermissionCardProps {
  tab: Tab;
  pending: PendingPermission;
  /** Whether the keyboard answers this one. */
  keyed: boolean;
}

export function PermissionCard({ tab, pending, keyed }: PermissionCardProps): ReactNode {
  const { toolCall, options } = pending.request;
  // A request may only name its call, and a large one comes without its input.
  const row = useView(tab, ({ rows }) =>
    rows.findLast(
      (it): it is ToolRow => it.kind === 'tool' && it.toolCallId === toolCall.toolCallId,
    ),
  );
  const answer = (given: PermissionAnswer): Promise<void> =>
    attempt(() => tab.answer(pending.permissionId, given));
  useShortcut('allow', () => answer('allow'), keyed);
  useShortcut('deny', () => answer('deny'), keyed);

  return (
    <section className="permission" aria-label="Permission request">
      <h3>
        <Icon name="shield" />
        <bdi>{unmasked(toolCall.title ?? row?.text ?? 'A tool call')}</bdi>
      </h3>
      <div className="fold-body">
        <Boundary fallback={<p className="problem">What it would do could not be drawn.</p>}>
          <Request toolCall={toolCall} row={row} />
        </Boundary>
      </div>
      <div className="button-row">
        {options.map(({ optionId, name, kind }) => {
          const shortcut = keyed && SHORTCUT_OF[kind];
          return (
            <button
              key={optionId}
              type="button"
              className={kind === 'allow_once' ? 'button primary' : 'button'}
              // The next request takes this one's place, and a double click must not answer it.
              onClick={({ detail: clicks }) => clicks < 2 && answer({ optionId })}
            >
              <bdi className="clip">{name}</bdi>
              {shortcut && <kbd className="wide-only">{keysOf(shortcut)}</kbd>}
            </button>
          );
        })}
      </div>
    </section>
  );
}

function Request({
  toolCall,
  row,
}: {
  toolCall: PendingPermission['request']['toolCall'];
  row?: ToolRow;
}): ReactNode {
  const content = toolCall.content ?? [];
  const own = content.filter((it) => it.type === 'diff');
  const diffs = own.length > 0 ? own : (row?.diffs ?? []);
  const text = content
    .flatMap((it) => (it.type === 'content' && it.content.type === 'text' ? it.content.text : []))
    .join('\n');
  return (
    <>
      {diffs.length === 0 && (
        <ToolInput
          input={toolCall.rawInput ?? row?.input}
          locations={toolCall.locations ?? row?.locations}
        />
      )}
      <Diffs diffs={diffs} />
      {text && <LongText className="output" text={unmasked(text)} />}
    </>
  );
}
