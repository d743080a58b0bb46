import { isObject, type JsonObject } from '../json.js';

// Agents and transcripts promise no schema, so each field is taken only if it has the right type.

export const stringOf = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : undefined;

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const objectsOf = (value: unknown): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];
