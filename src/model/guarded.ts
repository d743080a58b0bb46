/** Wraps a caller's callback, so that what it throws goes to `onError` and no further. */
export function guarded<T>(
  callback: (value: T) => void,
  onError: (error: unknown) => void,
): (value: T) => void {
  return (value) => {
    try {
      callback(value);
    } catch (error) {
      onError(error);
    }
  };
}
