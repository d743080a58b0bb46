import type { Walk } from '../walker/walk.js';
import { fleetWalkWalk } from './fleet-walk.js';

/** The walk of every production machine. A test fails if one is missing. */
export const walks: readonly Walk[] = [fleetWalkWalk];
