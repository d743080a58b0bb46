import { createHmac, createSecretKey, type KeyObject, timingSafeEqual } from 'node:crypto';
import * as v from 'valibot';
import type { BucketEntry } from '../../../io/nats-bucket.js';
import { parseJson } from '../../../model/json.js';

const SIGNATURE_CHARS = 43;

/** What the fleet's secret is used for. The secret itself goes nowhere. */
export class FleetSeal {
  readonly #secret: KeyObject;
  readonly #bucket: string;

  constructor(secret: string, bucket: string) {
    this.#secret = createSecretKey(secret, 'utf8');
    this.#bucket = bucket;
  }

  /** Opens that one host, so that whoever gets hold of it cannot reach the others. */
  tokenFor(host: string): string {
    return this.#mac(`dial ${this.#bucket} ${host}\n`, '');
  }

  /** The signature covers the key, so an entry cannot be copied under another. */
  sign(key: string, json: string | Buffer): Uint8Array {
    return Buffer.concat([Buffer.from(`${this.#signature(key, json)} `), Buffer.from(json)]);
  }

  /** What an entry says, if it is signed and has the expected shape. */
  open<S extends v.GenericSchema>(entry: BucketEntry, schema: S): v.InferOutput<S> | undefined {
    const { buffer, byteOffset, byteLength } = entry.value;
    if (byteLength <= SIGNATURE_CHARS) return undefined;
    const value = Buffer.from(buffer, byteOffset, byteLength);
    const json = value.subarray(SIGNATURE_CHARS + 1);
    const expected = Buffer.from(this.#signature(entry.key, json));
    if (!timingSafeEqual(expected, value.subarray(0, SIGNATURE_CHARS))) return undefined;
    try {
      return v.parse(schema, parseJson(json.toString()));
    } catch {
      // One member's bad entry must not end every other member's watch.
      return undefined;
    }
  }

  #signature(key: string, json: string | Buffer): string {
    return this.#mac(`entry ${this.#bucket} ${key}\n`, json);
  }

  #mac(purpose: string, data: string | Buffer): string {
    return createHmac('sha256', this.#secret).update(purpose).update(data).digest('base64url');
  }
}
