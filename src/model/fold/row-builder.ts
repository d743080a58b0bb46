import type { PermissionOption } from '@agentclientprotocol/sdk';
import type { MessageRow, PermissionRow, PlanRow, Row, ToolRow } from '../row.js';
import { toolOf } from './last-uses.js';
import type { Effect, Notice, Speech, Step } from './step.js';
import { type Slot, Thread, type Turn } from './thread.js';

type StepOf<T extends Effect['type']> = Step<Extract<Effect, { type: T }>>;

/** A prompt that may yet be written again in another form. */
interface Twin {
  slot: Slot<MessageRow>;
  forms: string[];
  midTurn: boolean;
}

interface Message {
  slot: Slot<MessageRow>;
  messageId: string | undefined;
}

/** Applies steps, oldest first, to a thread of rows. */
export class RowBuilder {
  readonly thread = new Thread();
  /** The rows that wait for a line number, by position. */
  readonly unnumbered = new Map<number, Slot>();
  readonly #seen = new Set<string>();
  readonly #turnOf = new Map<string, Turn>();
  readonly #tools = new Map<string, Slot<ToolRow>>();
  readonly #running = new Set<Slot<ToolRow>>();
  readonly #pending = new Map<string, Slot<PermissionRow>>();

  readonly #twins = new Map<string, Twin[]>();
  /** Those of this turn, which the agent may yet supersede. */
  #messages: Message[] = [];
  #growing: Message | undefined;
  #plan: Slot<PlanRow> | undefined;
  #lastReply = 0;
  #inTurn = false;

  apply(step: Step): void {
    const { id, parent } = step.hints ?? {};
    // An unknown parent is taken to be just before, so a second prompt that names it is a rewind.
    if (parent !== undefined && !this.#turnOf.has(parent)) {
      this.#turnOf.set(parent, this.thread.tip);
    }
    const parentTurn = parent === undefined ? undefined : this.#turnOf.get(parent);
    const isCopy = id !== undefined && this.#seen.has(id);
    if (!isCopy) this.#perform(step, parentTurn);
    if (id === undefined) return;
    this.#seen.add(id);
    const inherits = step.effect.type === 'link' && !isCopy;
    this.#turnOf.set(id, (inherits && parentTurn) || this.thread.tip);
  }

  /**
   * Takes all that lies before `seam` from `older`, which has applied `steps` and then the seam's
   * prompt. No later step may name anything that those do.
   */
  replaceBefore(seam: Turn, older: RowBuilder, steps: readonly Step[]): void {
    const seamCopy = older.thread.tip;
    for (const step of steps) {
      const toolCallId = toolOf(step);
      if (toolCallId !== undefined) this.#tools.delete(toolCallId);
      this.unnumbered.delete(step.position);
    }
    for (const id of older.#seen) this.#seen.add(id);
    for (const [id, slot] of older.#tools) this.#tools.set(id, slot);
    for (const [id, turn] of older.#turnOf) if (turn !== seamCopy) this.#turnOf.set(id, turn);
    for (const [position, slot] of older.unnumbered) {
      if (slot.turn !== seamCopy) this.unnumbered.set(position, slot);
    }
    this.thread.replaceBefore(seam, older.thread);
  }

  #perform(step: Step, parentTurn: Turn | undefined): void {
    const { effect } = step;
    switch (effect.type) {
      case 'chunk':
        this.#chunk(step as StepOf<'chunk'>);
        break;
      case 'prompt':
        this.#prompt(step as StepOf<'prompt'>, parentTurn);
        break;
      case 'supersede':
        for (const { slot, messageId } of this.#messages) {
          if (messageId === effect.messageId) this.thread.replace(slot, slot.row, true);
        }
        if (this.#growing?.messageId === effect.messageId) this.#growing = undefined;
        break;
      case 'tool':
        this.#tool(step as StepOf<'tool'>);
        break;
      case 'plan':
        this.#showPlan(step as StepOf<'plan'>);
        break;
      case 'ask':
        this.#ask(step as StepOf<'ask'>);
        break;
      case 'answer':
        this.#answer(effect.permissionId, effect.optionId);
        break;
      case 'end':
        this.#endTurn(effect.completed);
        if (effect.notice) this.#notice(step, effect.notice);
        break;
      case 'notice':
        this.#notice(step, effect.notice);
        break;
      case 'rollback':
        this.#rollBack(effect.turns);
        break;
    }
  }

  #append<R extends Row>(
    { position, seq, at }: Step,
    fields: Omit<R, 'id' | 'seq' | 'position' | 'at'>,
    hidden = false,
  ): Slot<R> {
    const row = { id: `r${position}`, seq, position, at, ...fields } as R;
    const slot = this.thread.append(row, hidden);
    if (seq === null) this.unnumbered.set(position, slot);
    if (row.role === 'agent') this.#lastReply = position;
    this.#growing = undefined;
    return slot;
  }

  #notice(step: Step, notice: Notice): void {
    this.#append(step, { role: 'system', ...notice });
  }

  #prompt(step: StepOf<'prompt'>, parentTurn: Turn | undefined): void {
    const { speech, opensTurn } = step.effect;
    const form = step.hints?.form;
    if (form && this.#joinTwin(speech, form, !opensTurn)) return;
    if (opensTurn) {
      this.#endTurn(false);
      if (parentTurn) this.thread.moveTo(parentTurn);
      this.thread.openTurn();
      this.#messages = [];
      this.#inTurn = true;
    }
    const slot = this.#append<MessageRow>(step, speech);
    if (!form) return;
    listIn(this.#twins, twinKey(speech.text)).push({ slot, forms: [form], midTurn: !opensTurn });
  }

  /** Forms of one prompt lie side by side, but for those of a mid-turn prompt, which a reply may part. */
  #joinTwin({ text, attachments }: Speech, form: string, midTurn: boolean): boolean {
    const twin = this.#twins
      .get(twinKey(text))
      ?.find(
        (it) =>
          !it.forms.includes(form) &&
          ((midTurn && it.midTurn) || it.slot.row.position > this.#lastReply),
      );
    if (!twin) return false;
    twin.forms.push(form);
    const { row } = twin.slot;
    // One form may name an attached file where the other holds only its data.
    if (attachments?.some(({ uri }) => uri) || (attachments && !row.attachments)) {
      this.thread.replace(twin.slot, { ...row, attachments });
    }
    return true;
  }

  #chunk(step: StepOf<'chunk'>): void {
    const { speech, messageId } = step.effect;
    // Some agents echo the prompt, which the turn already shows.
    if (speech.role === 'user' && this.#inTurn) return;
    const slot = this.#growing?.messageId === messageId ? this.#growing?.slot : undefined;
    if (slot?.row.kind === speech.kind && slot.row.role === speech.role) {
      const row = { ...slot.row, text: slot.row.text + speech.text };
      if (speech.attachments) row.attachments = [...(row.attachments ?? []), ...speech.attachments];
      this.thread.replace(slot, row, isBlank(row));
      return;
    }
    // An empty chunk holds its row's place, so that a joined run begins where its first chunk did.
    const begun = this.#append<MessageRow>(step, speech, isBlank(speech));
    this.#growing = { slot: begun, messageId };
    this.#messages.push(this.#growing);
  }

  #tool(step: StepOf<'tool'>): void {
    const { toolCallId, isCall, change } = step.effect;
    let slot = this.#tools.get(toolCallId);
    // Some agents number their calls afresh in each turn.
    if (slot && !(isCall && slot.turn !== this.thread.tip)) {
      const row = { ...slot.row, ...change };
      if (change.output !== undefined && !change.fullOutputAt) delete row.fullOutputAt;
      // A result that was written before its call, or beside it, is not undone by the call.
      if (isCall && change.status === 'running') row.status = slot.row.status;
      this.thread.replace(slot, row);
    } else if (step.hints?.amends) {
      return;
    } else {
      slot = this.#append<ToolRow>(step, {
        role: 'agent',
        kind: 'tool',
        text: 'Tool call',
        toolCallId,
        toolKind: 'other',
        status: 'running',
        output: '',
        diffs: [],
        locations: [],
        ...change,
      });
      this.#tools.set(toolCallId, slot);
    }
    if (slot.row.status === 'running') this.#running.add(slot);
    else this.#running.delete(slot);
  }

  /** A turn has one plan, which each update replaces. */
  #showPlan(step: StepOf<'plan'>): void {
    const { entries } = step.effect;
    const text = entries.map(({ content }) => content).join('\n');
    if (this.#plan) this.thread.replace(this.#plan, { ...this.#plan.row, text, entries });
    else this.#plan = this.#append<PlanRow>(step, { role: 'agent', kind: 'plan', text, entries });
  }

  #ask(step: StepOf<'ask'>): void {
    const { permissionId, toolCallId, title, options, answer } = step.effect;
    if (!this.#pending.has(permissionId)) {
      const slot = this.#append<PermissionRow>(step, {
        role: 'system',
        kind: 'permission',
        text: title ?? this.#tools.get(toolCallId)?.row.text ?? 'Tool call',
        permissionId,
        toolCallId,
        options,
        status: 'pending',
      });
      this.#pending.set(permissionId, slot);
    }
    if (answer) this.#answer(permissionId, answer.optionId);
  }

  #answer(permissionId: string, optionId: unknown): void {
    const slot = this.#pending.get(permissionId);
    if (!slot) return;
    this.#pending.delete(permissionId);
    const status = verdictOf(slot.row.options, optionId);
    this.thread.replace(slot, { ...slot.row, status });
    const tool = this.#tools.get(slot.row.toolCallId);
    if (status !== 'allowed' && tool && this.#running.has(tool)) this.#settle(tool, 'failed');
  }

  #settle(tool: Slot<ToolRow>, status: ToolRow['status']): void {
    this.#running.delete(tool);
    this.thread.replace(tool, { ...tool.row, status });
  }

  /** Nothing stays open past its turn. A tool that never reported shares the turn's fate. */
  #endTurn(completed: boolean): void {
    for (const permissionId of this.#pending.keys()) this.#answer(permissionId, undefined);
    for (const tool of this.#running) this.#settle(tool, completed ? 'completed' : 'failed');
    this.#twins.clear();
    this.#growing = undefined;
    this.#plan = undefined;
    this.#inTurn = false;
  }

  #rollBack(turns: number): void {
    this.#endTurn(false);
    let target = this.thread.tip;
    for (let left = turns; left > 0 && target.parent; left--) target = target.parent;
    this.thread.moveTo(target);
  }
}

/** Forms of one prompt join its blocks with different white space. */
function twinKey(text: string): string {
  return text.replace(/\s+/g, '');
}

function isBlank({ text, attachments }: Speech): boolean {
  return text === '' && !attachments;
}

function verdictOf(options: PermissionOption[], optionId: unknown): PermissionRow['status'] {
  if (optionId == null) return 'cancelled';
  const kind = options.find((option) => option.optionId === optionId)?.kind;
  return kind === 'allow_once' || kind === 'allow_always' ? 'allowed' : 'denied';
}

function listIn<T>(lists: Map<string, T[]>, key: string): T[] {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
}
