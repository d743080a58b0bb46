import type { Connection } from '../../actors/connection.js';
import type { TraceStep } from '../../model/trace/trace.js';
import type {} from '../../model/trace/wire.js';
import type { TraceLog } from './trace-log.js';

/** Adds a client's steps to its daemon's trace, for as long as the connection lasts. */
export function reportSteps(log: TraceLog, connection: Connection): void {
  let stop = (): void => {};
  connection.states.subscribe(({ link }) => {
    stop();
    if (!link?.supports('_statechat/trace_report')) return;
    // Steps that are lost with a link go again on the next, which starts from the checkpoints.
    const report = (steps: TraceStep[]): void =>
      void link.request('_statechat/trace_report', { steps }).catch(() => {});
    const { checkpoints, steps } = log.trace();
    report([...checkpoints, ...steps]);
    stop = log.follow(report);
  });
}
