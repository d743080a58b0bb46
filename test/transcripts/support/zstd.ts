const BLOCK_BYTES = 100_000;

/** A zstd frame of raw blocks: a valid file, made without a compressor. */
export function zstdFrame(text) {
  const content = Buffer.from(text);
  // The magic number, a header with no optional fields, and a window of 128 KiB.
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38])];
  for (let at = 0; at < content.length; at += BLOCK_BYTES) {
    const block = content.subarray(at, at + BLOCK_BYTES);
    const header = Buffer.alloc(3);
    header.writeUIntLE((block.length << 3) | Number(at + BLOCK_BYTES >= content.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}
