const NONE_WAITING =
  'Entering `cancelling` dismisses every request, and any that comes there is dismissed at once.';

/** Mutants that no test can tell from the real machine, each with the reason. */
export const EQUIVALENT = {
  'chat | hosting.serving.work.turn.cancelling: after cancelWait | drop dismissPermissions':
    NONE_WAITING,
  'chat | hosting.serving.work.turn.cancelling: after cancelWait | drop clearPermissions':
    NONE_WAITING,
  'tab | open.opening.tail.reading: readHostTail done | drop the transition':
    'The read has drawn its tail by then, and the region leaves 250 ms later by its timer. Nothing looks at which of the two it was.',
};
