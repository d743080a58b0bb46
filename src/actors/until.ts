import { first, firstValueFrom, fromEvent, map, merge, NEVER, type Observable } from 'rxjs';

/** The first value that passes a test. Rejects if the values end, or the signal aborts, first. */
export async function until<T>(
  values: Observable<T>,
  passes: (value: T) => boolean,
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted();
  const aborts = signal ? fromEvent(signal, 'abort') : NEVER;
  const failure = aborts.pipe(
    map((): never => {
      throw signal?.reason;
    }),
  );
  return firstValueFrom(merge(values.pipe(first(passes)), failure));
}
