import { BLOCK_SIZE } from './blocks.ts'
import { rewrite } from './contents.ts'
import { RegularFile } from './inode.ts'
import type { Store } from './store.ts'

const BLOCKS_PER_STEP = 256

/**
 * Shrinks the block file. When over a fifth of it is free, the blocks at its end first move into the gaps.
 * Yields after each megabyte; the volume may be used between steps.
 */
export function* compact(store: Store): Generator<void> {
  store.trim()
  const { taken, end } = store.allocator
  if (end - taken <= Math.max(taken / 4, store.tuning.slack / BLOCK_SIZE)) return
  let moved = 0
  for (const file of store.tree.inodes.values()) {
    if (!(file instanceof RegularFile)) continue
    // Writers may fill the gaps meanwhile. While a block lies past the count in use, there is one below it.
    const misplaced = file.blocks.keys().filter((index) => file.blocks.get(index)! >= store.allocator.taken)
    for (let indexes; (indexes = take(misplaced, BLOCKS_PER_STEP - moved)).length > 0;) {
      rewrite(store, file, indexes)
      moved += indexes.length
      if (moved < BLOCKS_PER_STEP) continue
      moved = 0
      store.commit()
      yield
    }
  }
  store.trim()
}

/** Unlike the iterator's own `take`, leaves it open. */
function take(iterator: Iterator<number>, count: number): number[] {
  const values: number[] = []
  for (let next; values.length < count && !(next = iterator.next()).done;) values.push(next.value)
  return values
}
