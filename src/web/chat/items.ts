import type { MessageRow, PendingSend, Row } from '../../client.js';
import { type Piece, piecesOf } from '../rows/pieces.js';

/** What the transcript measures and scrolls: a row, a piece of an agent's message, or a send. */
export type Item = { key: string } & (
  | { row: Row; piece?: undefined; send?: undefined }
  | { row: MessageRow; piece: Piece; send?: undefined }
  | { send: PendingSend; row?: undefined; piece?: undefined }
);

interface Known {
  row: Row;
  items: Item[];
  pieces?: Piece[];
}

/** Turns one chat's rows into items. Those of a row that has not changed keep their identity. */
export class Itemiser {
  readonly #known = new Map<string, Known>();

  itemsOf(rows: readonly Row[], sends: readonly PendingSend[]): Item[] {
    const items: Item[] = [];
    for (const row of rows) for (const item of this.#know(row).items) items.push(item);
    for (const send of sends) items.push({ key: `send:${send.promptId}`, send });
    return items;
  }

  #know(row: Row): Known {
    const before = this.#known.get(row.id);
    if (before?.row === row) return before;
    const known =
      row.kind === 'message' && row.role !== 'user'
        ? inPieces(row, before && row.text.startsWith(before.row.text) ? before : undefined)
        : { row, items: [{ key: row.id, row }] };
    this.#known.set(row.id, known);
    return known;
  }
}

function inPieces(row: MessageRow, shorter: Known | undefined): Known {
  const pieces = piecesOf(row.text, shorter?.pieces);
  return {
    row,
    pieces,
    items: pieces.map((piece, at) => ({ key: `${row.id}:${at}`, row, piece })),
  };
}

/** Where in the items the end of an earlier one now lies, if it is a piece of a row that has grown. */
export function findEndOf(
  { row: was, piece: wasPiece }: Item,
  items: readonly Item[],
): { index: number; share: number } | undefined {
  if (!wasPiece) return undefined;
  const grown = items.findLast(({ row }) => row && row.position < was.position)?.row;
  if (!grown?.text.endsWith(was.text)) return undefined;
  const at = grown.text.length - was.text.length + wasPiece.end;
  const index = items.findIndex(({ row, piece }) => row === grown && piece && at <= piece.end);
  const piece = items[index]?.piece;
  return piece && { index, share: (at - piece.start) / (piece.end - piece.start) };
}

const LINE_PX = 22;
const CHARS_A_LINE = 70;

/** A guess, for an item that has not been drawn yet. */
export function heightOf({ row, piece, send }: Item): number {
  const linesIn = (chars: number): number => LINE_PX * Math.ceil(chars / CHARS_A_LINE);
  if (piece) return 12 + Math.max(linesIn(piece.end - piece.start), LINE_PX * piece.lines);
  if (send || row.role === 'user') return 48 + Math.min(320, linesIn((send ?? row).text.length));
  return row.kind === 'tool' && row.diffs.length > 0 ? 200 : 26;
}
