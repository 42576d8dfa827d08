import { codeOf, messageOf } from '../../protocol/errors.ts'
import { fail, unlessFull } from '../errno.ts'
import { Allocator, BLOCK_SIZE, runsOf } from './blocks.ts'
import { RegularFile } from './inode.ts'
import { Journal } from './journal.ts'
import { damaged, type Medium, MediumFile } from './medium.ts'
import { blockChanges, type Change, Tree } from './tree.ts'

/** Sizes in bytes that trade space for work. None is part of the format. */
export interface Tuning {
  /** A checkpoint is written once the tail is longer than both this and the last checkpoint. */
  tail: number
  /** Journal space that only changes which free space may use, so that a full disk can be emptied. */
  reserve: number
  /** Free space in the block file that is not worth giving back. */
  slack: number
}

const DEFAULT_TUNING: Tuning = { tail: 2 ** 20, reserve: 2 ** 18, slack: 2 ** 24 }
const RECORDS_PER_FRAME = 8192

/** The tree and the blocks, kept on a medium so that a crash leaves the state of some commit. */
export class Store {
  readonly tree = new Tree()
  readonly allocator = new Allocator()
  readonly tuning: Tuning
  /** Told whenever there is something new to commit. */
  onChange: () => void = () => {}
  readonly #blocks: MediumFile
  readonly #journal: Journal
  /** The uncommitted records, as pieces of a JSON array. */
  #pending: string[] = []
  #pendingBytes = 0
  #blocksWritten = false
  #failure: string | undefined

  constructor(medium: Medium, tuning: Tuning = DEFAULT_TUNING) {
    this.tuning = tuning
    this.#blocks = new MediumFile(medium.blocks)
    const { size } = this.#blocks
    const [first, second] = [new MediumFile(medium['journal-0']), new MediumFile(medium['journal-1'])]
    this.#journal = new Journal(first, second, size === 0)
    for (const text of this.#journal.replay()) {
      for (const change of JSON.parse(text) as Change[]) this.tree.apply(change)
    }
    for (const inode of this.tree.inodes.values()) {
      this.tree.collect(inode)
      if (inode instanceof RegularFile) for (const block of inode.blocks.values()) this.allocator.claim(block)
    }
    if (this.allocator.end * BLOCK_SIZE > size) damaged('the file of blocks ends early')
    this.#journal.resume()
    this.tree.onRelease = (block) => {
      this.allocator.release(block)
      this.onChange()
    }
  }

  get isDirty(): boolean {
    return this.#pending.length > 0
  }

  /** Applies all of `changes`, or fails and applies none. Their place in the journal is set aside first. */
  change(changes: Change[], effect: 'takes space' | 'frees space'): void {
    const text = JSON.stringify(changes).slice(1, -1)
    // No character of a record takes more than two bytes in UTF-8.
    const bytes = 2 * text.length + 2
    const { tail, reserve } = this.tuning
    const needed = bytes + (effect === 'frees space' ? 0 : reserve)
    if (this.#pendingBytes > tail) this.commit()
    this.#withRoom(
      () => this.#journal.reserve(this.#pendingBytes + needed, reserve),
      () => this.#checkpoint(),
    )
    this.#pending.push(text)
    this.#pendingBytes += bytes
    for (const change of changes) this.tree.apply(change)
    this.onChange()
  }

  readBlocks(at: number, into: Uint8Array): void {
    this.#blocks.read(at, into)
  }

  /** Stores `bytes` in new blocks as the file's blocks at `indexes`, in one step with the `other` changes. */
  putBlocks(file: RegularFile, indexes: number[], bytes: Uint8Array, other: Change[]): void {
    const blocks: number[] = []
    const giveBack = (): void => blocks.splice(0).forEach((block) => this.allocator.release(block))
    try {
      this.#withRoom(
        () => {
          while (blocks.length < indexes.length) blocks.push(this.allocator.allocate())
          this.#blocksWritten = true
          for (const { index, block, count } of runsOf(blocks.entries())) {
            this.#blocks.write(
              block * BLOCK_SIZE,
              bytes.subarray(index * BLOCK_SIZE, (index + count) * BLOCK_SIZE),
            )
          }
        },
        () => {
          giveBack()
          this.commit()
        },
      )
      const placed = indexes.map((index, step): [number, number] => [index, blocks[step]!])
      // Blocks that come with no new attributes are only being moved or tidied.
      this.change(
        [...other, ...blockChanges(file.ino, placed)],
        other.length > 0 ? 'takes space' : 'frees space',
      )
    } catch (error) {
      giveBack()
      throw error
    }
  }

  /** Makes every change so far durable. The blocks go first, so that no stored record points to lost bytes. */
  commit(): void {
    this.#guard(() => {
      if (this.isDirty) {
        this.allocator.beginCommit()
        if (this.#blocksWritten) this.#blocks.flush()
        this.#blocksWritten = false
        this.#journal.append(`[${this.#pending.join(',')}]`)
        this.#pending = []
        this.#pendingBytes = 0
      }
      this.allocator.endCommit()
      if (this.#journal.tailBytes > Math.max(this.tuning.tail, this.#journal.checkpointBytes))
        this.#checkpoint()
    })
  }

  /** Commits, and gives the free end of the block file back to the browser. */
  trim(): void {
    this.commit()
    this.#guard(() => this.#blocks.shrinkTo(this.allocator.trim() * BLOCK_SIZE))
  }

  /** Must follow a commit: a checkpoint is of the tree in memory. */
  #checkpoint(): void {
    if (this.#journal.tailBytes === 0) return
    const { tail, reserve } = this.tuning
    unlessFull(() => this.#journal.checkpoint(framesOf(this.tree.snapshot()), tail + reserve))
  }

  /** On a full disk, frees what a commit and `freeMore` can, and tries once again. */
  #withRoom(step: () => void, freeMore: () => void): void {
    this.#guard(() => {
      if (unlessFull(step)) return
      this.trim()
      freeMore()
      step()
    })
  }

  /** After an I/O error nobody knows what the medium holds, so nothing more is written to it. */
  #guard(step: () => void): void {
    if (this.#failure) fail('EIO', `storage takes no changes until it restarts, after: ${this.#failure}`)
    try {
      step()
    } catch (error) {
      if (codeOf(error) !== 'ENOSPC') this.#failure ??= messageOf(error)
      throw error
    }
  }
}

function* framesOf(changes: Iterable<Change>): Generator<string> {
  const frame: Change[] = []
  for (const change of changes) {
    if (frame.push(change) === RECORDS_PER_FRAME) yield JSON.stringify(frame.splice(0))
  }
  if (frame.length > 0) yield JSON.stringify(frame)
}
