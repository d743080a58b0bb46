/** Mutants that no test can tell from the real machine, each with the reason. */
export const EQUIVALENT = {};
