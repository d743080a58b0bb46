/** Tells situations apart. To plain JSON all Sets and Maps look alike, which would cut a search short. */
export function textOf(data: unknown): string {
  return JSON.stringify(data, (_, value: unknown) => {
    if (value instanceof Set || value instanceof Map) return [...value];
    return typeof value === 'bigint' ? `${value}n` : value;
  });
}
