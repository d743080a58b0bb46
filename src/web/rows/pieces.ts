/** Few enough characters to parse, colour and lay out within a frame. */
export const PIECE_CHARS = 6000;
/** A piece ends with the first block that takes it past this. */
const ENOUGH_CHARS = 1000;
/** A longer table head is not repeated. */
const LEAD_CHARS = 1000;

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})(.*)/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;

/** A part of a long message, which is markdown by itself. */
export interface Piece {
  /** Where it lies in the message. */
  start: number;
  end: number;
  /** How many of its lines are not blank. */
  lines: number;
  /** The opening of the code block or table that it begins inside, if any. */
  lead: string;
  /** Whether it stops in the middle of a block, which the next piece goes on with. */
  cutShort: boolean;
}

interface Cut {
  at: number;
  /** The next piece's lead. */
  lead: string;
  cutShort: boolean;
}

/** Between blocks if it can be; else between lines, words or characters. None if the rest fits. */
function cutOf(text: string, start: number, lead: string): Cut | undefined {
  if (text.length - start <= ENOUGH_CHARS) return undefined;
  const window = lead + text.slice(start, start + PIECE_CHARS);
  let betweenBlocks: Cut | undefined;
  let betweenLines: Cut | undefined;
  let fence = '';
  let open = '';
  let previous = '';
  let at = start - lead.length;
  for (const [, line = ''] of window
    .slice(0, window.lastIndexOf('\n') + 1)
    .matchAll(/([^\n]*)\n/g)) {
    const beginsBlock = !fence && previous.trim() === '' && /^\S/.test(line);
    if (beginsBlock && at > start) betweenBlocks = { at, lead: '', cutShort: false };
    if (beginsBlock && at > start + ENOUGH_CHARS) return betweenBlocks;
    const [, marks = '', info = ''] = FENCE.exec(line) ?? [];
    if (fence) {
      if (marks.startsWith(fence) && info.trim() === '') [fence, open] = ['', ''];
    } else if (marks) [fence, open] = [marks, `${line.trim()}\n`];
    else if (line.trim() === '') open = '';
    else if (TABLE_RULE.test(line) && previous.includes('|')) open ||= `${previous}\n${line}\n`;
    if (open.length > LEAD_CHARS) open = '';
    previous = line;
    at += line.length + 1;
    if (at > start) betweenLines = { at, lead: open, cutShort: true };
  }
  const end = start + PIECE_CHARS;
  if (text.length <= end) return undefined;
  const space = start + window.lastIndexOf(' ') - lead.length;
  const splitsPair = /[\ud800-\udbff]$/.test(window);
  const inLine = {
    at: space > start ? space + 1 : end - Number(splitsPair),
    lead: open,
    cutShort: true,
  };
  return betweenBlocks ?? betweenLines ?? inLine;
}

/**
 * Divides a message so that only the pieces in sight need drawing. All but the last stay as they
 * are while text is added, so `earlier` pieces of the same message are kept and not found again.
 */
export function piecesOf(text: string, earlier: readonly Piece[] = []): Piece[] {
  const pieces = earlier.slice(0, -1);
  let { start, lead } = earlier.at(-1) ?? { start: 0, lead: '' };
  const pieceTo = (end: number, cutShort: boolean): Piece => {
    const lines = text.slice(start, end).match(/.+/g)?.length ?? 0;
    return { start, end, lines, lead, cutShort };
  };
  for (let cut = cutOf(text, start, lead); cut; cut = cutOf(text, start, lead)) {
    pieces.push(pieceTo(cut.at, cut.cutShort));
    ({ at: start, lead } = cut);
  }
  return [...pieces, pieceTo(text.length, false)];
}
