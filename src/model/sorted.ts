import sortedBtree from 'sorted-btree';

// Node gives the exports object of this CommonJS package, where some bundlers give its default.
const BTree = sortedBtree.default ?? sortedBtree;

export type SortedMap<K, V> = InstanceType<typeof BTree<K, V>>;

/** A map that keeps its keys in order, at a logarithmic cost for each change. */
export function sortedMap<K, V>(compare: (a: K, b: K) => number): SortedMap<K, V> {
  return new BTree<K, V>(undefined, compare);
}
