import sortedBtree from 'sorted-btree';

// Node gives the exports object of this CommonJS package, where some bundlers give its default.
const BTree = sortedBtree.default ?? sortedBtree;

export type SortedMap<K, V> = InstanceType<typeof BTree<K, V>>;

/** A map that keeps its keys in order, at a logarithmic cost for each change. */
export function sortedMap<K, V>(compare: (a: K, b: K) => number): SortedMap<K, V> {
  return new BTree<K, V>(undefined, compare);
}

/** Joins two sorted sequences, reading each at most one item ahead. */
export function* merged<T>(
  first: Iterable<T>,
  second: Iterator<T>,
  compare: (a: T, b: T) => number,
): Iterable<T> {
  try {
    let other = second.next();
    for (const item of first) {
      for (; !other.done && compare(other.value, item) < 0; other = second.next())
        yield other.value;
      yield item;
    }
    for (; !other.done; other = second.next()) yield other.value;
  } finally {
    second.return?.();
  }
}
