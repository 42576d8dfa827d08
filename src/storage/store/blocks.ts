import { fail } from '../errno.ts'
import { damaged } from './medium.ts'

export const BLOCK_SIZE = 4096
/** 32 GiB of contents. The index of them is held in memory. */
export const MAX_BLOCKS = 2 ** 23

/** Blocks that follow one another both in a file and on the medium. */
export interface Run {
  index: number
  block: number
  count: number
}

export function runsOf(placed: Iterable<[index: number, block: number]>): Run[] {
  const runs: Run[] = []
  for (const [index, block] of placed) {
    const last = runs.at(-1)
    if (last && index === last.index + last.count && block === last.block + last.count) last.count++
    else runs.push({ index, block, count: 1 })
  }
  return runs
}

const GROUP_SIZE = 2048

/**
 * Hands out the lowest free block. A block that a stored record may point to is not handed out again until
 * the record that replaces it is durable, so a crash never finds a file's block overwritten.
 */
export class Allocator {
  /** How many blocks are not free. */
  taken = 0
  /** One past the highest block that is not free. */
  end = 0
  readonly #isTaken = new Uint8Array(MAX_BLOCKS)
  readonly #takenInGroup = new Uint16Array(MAX_BLOCKS / GROUP_SIZE)
  /** No block below this one is free. */
  #lowest = 0
  readonly #unrecorded = new Set<number>()
  #retiring: number[] = []

  /** At start-up, notes a block that a file owns. */
  claim(block: number): void {
    if (this.#isTaken[block] !== 0) damaged(`block ${block} belongs to two files`)
    this.#isTaken[block] = 1
    this.#takenInGroup[Math.floor(block / GROUP_SIZE)]!++
    this.taken++
    this.end = Math.max(this.end, block + 1)
  }

  allocate(): number {
    if (this.taken === MAX_BLOCKS) fail('ENOSPC', 'the volume is at its limit of 32 GiB')
    let group = Math.floor(this.#lowest / GROUP_SIZE)
    while (this.#takenInGroup[group] === GROUP_SIZE) group++
    const block = this.#isTaken.indexOf(0, Math.max(this.#lowest, group * GROUP_SIZE))
    this.#lowest = block + 1
    this.claim(block)
    this.#unrecorded.add(block)
    return block
  }

  release(block: number): void {
    if (this.#unrecorded.delete(block)) this.#free(block)
    else this.#retiring.push(block)
  }

  /** From here on a stored record may point to any block handed out so far, even if the commit fails. */
  beginCommit(): void {
    this.#unrecorded.clear()
  }

  endCommit(): void {
    for (const block of this.#retiring) this.#free(block)
    this.#retiring = []
  }

  /** Lowers `end` past the free blocks at the top, and returns it. */
  trim(): number {
    while (this.end > 0 && this.#isTaken[this.end - 1] === 0) this.end--
    return this.end
  }

  #free(block: number): void {
    this.#isTaken[block] = 0
    this.#takenInGroup[Math.floor(block / GROUP_SIZE)]!--
    this.taken--
    this.#lowest = Math.min(this.#lowest, block)
  }
}
