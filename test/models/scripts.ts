/** Situations that random schedules reach too seldom for the quick set to rely on. */
export const CORNERS = {};

/** What the simulation has caught, as it shrank it. */
export const REGRESSIONS = {};
