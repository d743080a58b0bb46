import type { Part, Spliced } from '../model/spliced.js';

export function bytesOf({ parts, bytes }: Spliced): Buffer {
  const whole = Buffer.allocUnsafe(bytes);
  let at = 0;
  for (const part of parts) {
    if (typeof part === 'string') {
      at += whole.write(part, at);
    } else {
      whole.set(part, at);
      at += part.length;
    }
  }
  return whole;
}

/** Cuts between parts, once a slice has reached about this size. Nothing is copied yet. */
export function slicesOf({ parts }: Spliced, sliceBytes: number): Spliced[] {
  const slices: { parts: Part[]; bytes: number }[] = [];
  for (const part of parts) {
    let slice = slices.at(-1);
    if (!slice || slice.bytes >= sliceBytes) {
      slice = { parts: [], bytes: 0 };
      slices.push(slice);
    }
    slice.parts.push(part);
    slice.bytes += Buffer.byteLength(part);
  }
  return slices;
}
