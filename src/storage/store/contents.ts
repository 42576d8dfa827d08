import { BLOCK_SIZE, runsOf } from './blocks.ts'
import type { RegularFile } from './inode.ts'
import type { Store } from './store.ts'
import type { Change } from './tree.ts'

const indexOf = (offset: number): number => Math.floor(offset / BLOCK_SIZE)

function indexesOf(start: number, end: number): number[] {
  const indexes: number[] = []
  for (let index = indexOf(start); index * BLOCK_SIZE < end; index++) indexes.push(index)
  return indexes
}

/** Copies the file's bytes from `offset` into `into`, which must be zeroed: holes and the end are skipped. */
export function readInto(store: Store, file: RegularFile, offset: number, into: Uint8Array): void {
  const end = Math.min(file.size, offset + into.length)
  if (end <= offset) return
  const placed: [number, number][] = []
  for (const index of indexesOf(offset, end)) {
    const block = file.blocks.get(index)
    if (block !== undefined) placed.push([index, block])
  }
  for (const { index, block, count } of runsOf(placed)) {
    const from = Math.max(offset, index * BLOCK_SIZE)
    const to = Math.min(end, (index + count) * BLOCK_SIZE)
    store.readBlocks((block - index) * BLOCK_SIZE + from, into.subarray(from - offset, to - offset))
  }
}

/** Writes copies of the blocks that `data` touches, in one step with the file's new `attributes`. */
export function writeAt(
  store: Store,
  file: RegularFile,
  offset: number,
  data: Uint8Array,
  attributes: Change,
): void {
  if (indexOf(offset) > indexOf(file.size)) clearPastEnd(store, file)
  const indexes = indexesOf(offset, offset + data.length)
  const start = indexOf(offset) * BLOCK_SIZE
  let bytes = data
  if (data.length < indexes.length * BLOCK_SIZE) {
    bytes = new Uint8Array(indexes.length * BLOCK_SIZE)
    readInto(store, file, start, bytes.subarray(0, offset - start))
    bytes.set(data, offset - start)
    readInto(store, file, offset + data.length, bytes.subarray(offset - start + data.length))
  }
  store.putBlocks(file, indexes, bytes, [attributes])
}

/**
 * Call before a file grows over its last block. Shrinking leaves the cut bytes in that block, so that it
 * needs no space; they must not come back.
 */
export function clearPastEnd(store: Store, file: RegularFile): void {
  const index = indexOf(file.size)
  if (file.blocks.has(index)) rewrite(store, file, [index])
}

/** Copies some of a file's blocks to the lowest free ones. Nothing that a reader sees changes. */
export function rewrite(store: Store, file: RegularFile, indexes: number[]): void {
  const bytes = new Uint8Array(indexes.length * BLOCK_SIZE)
  indexes.forEach((index, step) => {
    readInto(store, file, index * BLOCK_SIZE, bytes.subarray(step * BLOCK_SIZE, (step + 1) * BLOCK_SIZE))
  })
  store.putBlocks(file, indexes, bytes, [])
}
