import { filter, firstValueFrom, fromEvent, map, merge, NEVER, type Observable } from 'rxjs';

/** The first value that passes a test. Rejects with the signal's reason if that aborts first. */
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
  return firstValueFrom(merge(values.pipe(filter(passes)), failure));
}
