import { hash } from 'node:crypto';

/** 32 hex digits that order a walk of the list, because nothing that happens to a chat changes them. */
export const hashOf = (key: string): string => hash('sha256', key, 'buffer').toString('hex', 0, 16);
