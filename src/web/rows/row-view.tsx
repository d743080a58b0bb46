import type { ReactNode } from 'react';
import stripAnsi from 'strip-ansi';
import type { MessageRow, PendingSend, PlanRow, Row, StatusRow, Tab } from '../../client.js';
import { baseName, size } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Fold } from './fold.js';
import { LongText } from './long-text.js';
import { ToolCall } from './tool-call.js';

/** A status that is longer than this, such as a subagent's brief, is folded. */
const STATUS_CHARS = 400;
const CALM_REASONS = ['cancelled', 'compacted', 'command_output', 'delegated', 'synthetic'];

const SEND_NOTES: Record<PendingSend['status'], string> = {
  sending: 'Sending…',
  waiting: 'Reconnecting… It will be sent when the daemon answers.',
  delivered: 'Delivered',
};

const headlineOf = (thought: string): string =>
  /\S.{0,300}/.exec(thought)?.[0].replaceAll('**', '') ?? '';

/** Any row but an agent's message, which is drawn in pieces. */
export function RowView({ row, tab }: { row: Row; tab: Tab }): ReactNode {
  switch (row.kind) {
    case 'message':
    case 'command':
      return <Bubble text={row.text} attachments={row.attachments} />;
    case 'thought':
      return (
        <Fold id={row.id} icon="thought" title={headlineOf(row.text)}>
          <LongText className="thought" text={row.text} />
        </Fold>
      );
    case 'tool':
      return <ToolCall row={row} tab={tab} />;
    case 'plan':
      return <Plan entries={row.entries} />;
    case 'permission':
      return (
        <p className="aside">
          <Icon name="shield" />
          <bdi className="clip">{row.text}</bdi>
          <span className={`tag ${row.status}`}>
            {row.status === 'pending' ? 'asked' : row.status}
          </span>
        </p>
      );
    default:
      return <Status row={row} />;
  }
}

export function SendView({ send }: { send: PendingSend }): ReactNode {
  return (
    <>
      <Bubble text={send.text} attachments={send.attachments} />
      <p className="send-note" data-status={send.status}>
        {SEND_NOTES[send.status]}
      </p>
    </>
  );
}

type Attached = MessageRow['attachments'] | PendingSend['attachments'];

function Bubble({ text, attachments }: { text: string; attachments: Attached }): ReactNode {
  return (
    <div className="bubble">
      <LongText className="said" text={text} />
      <Attachments attachments={attachments} />
    </div>
  );
}

/** Only named: an address in a transcript is never fetched. */
export function Attachments({ attachments }: { attachments: Attached }): ReactNode {
  if (!attachments?.length) return null;
  return (
    <ul className="chips">
      {attachments.map((it, index) => (
        <li key={index} className="tag">
          <Icon name={it.type === 'image' ? 'image' : 'file'} />
          <bdi className="clip">{'uri' in it && it.uri ? baseName(it.uri) : it.type}</bdi>
        </li>
      ))}
    </ul>
  );
}

function Plan({ entries }: Pick<PlanRow, 'entries'>): ReactNode {
  const done = entries.filter(({ status }) => status === 'completed').length;
  return (
    <section className="plan" aria-label="Plan">
      <h3>
        Plan <span>{`${done} of ${entries.length}`}</span>
      </h3>
      <ol>
        {entries.map(({ content, status }, index) => (
          <li key={index} data-status={status} title={status}>
            <Icon name={status === 'completed' ? 'check' : 'ring'} />
            <bdi>{content}</bdi>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Status({ row }: { row: StatusRow }): ReactNode {
  const { id, kind, reason, bytes } = row;
  const text = stripAnsi(row.text);
  const isCalm = kind === 'unsupported' || CALM_REASONS.includes(reason);
  const icon = kind === 'status' && isCalm ? 'minus' : 'warning';
  const facts = [reason.replaceAll('_', ' '), ...(bytes ? [size(bytes)] : [])].join(', ');
  const note = (kind === 'unsupported' || text.length > STATUS_CHARS) && (
    <span className="tag">{facts}</span>
  );
  if (text.length > STATUS_CHARS) {
    return (
      <Fold id={id} icon={icon} title={text} note={note}>
        <LongText className="output" text={text} />
      </Fold>
    );
  }
  return (
    <p className="aside" data-bad={!isCalm}>
      <Icon name={icon} />
      <bdi className="plain">{text}</bdi>
      {note}
    </p>
  );
}
