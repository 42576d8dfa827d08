import type { ByteString } from '../names.ts'
import { BLOCK_SIZE, runsOf } from './blocks.ts'
import { type Attributes, Directory, type Inode, newInode, RegularFile, Symlink } from './inode.ts'
import { damaged } from './medium.ts'

export const WORKSPACES_INO = 1
export const HOME_INO = 2

/** The journal's records, as they are stored. Times are decimal nanoseconds since the epoch. */
export type Change =
  | [type: 'inode', ino: number, mode: number, size: number, mtime: string, ctime: string]
  | [type: 'target', ino: number, target: ByteString]
  | [type: 'blocks', ino: number, index: number, block: number, count: number]
  | [type: 'link', directory: number, name: ByteString, ino: number]
  | [type: 'unlink', directory: number, name: ByteString]
  | [type: 'next', ino: number]

export function inodeChange(ino: number, { mode, size, mtimeNs, ctimeNs }: Attributes): Change {
  return ['inode', ino, mode, size, String(mtimeNs), String(ctimeNs)]
}

/** The index of the whole volume. Live changes and replayed ones reach it by the same `apply`. */
export class Tree {
  readonly inodes = new Map<number, Inode>()
  /** Numbers are never used twice: the guest and dsh both take a number to mean one file. */
  nextIno = HOME_INO + 1
  entryCount = 0
  /** The length of all names and symlink targets. */
  textBytes = 0
  /** Told of each block that a file lets go. */
  onRelease: (block: number) => void = () => {}

  apply(change: Change): void {
    switch (change[0]) {
      case 'inode': {
        const [, ino, mode, size, mtime, ctime] = change
        const inode = this.inodes.get(ino) ?? this.#add(ino, mode)
        if (inode instanceof RegularFile && size < inode.size) this.#cut(inode, size)
        inode.mode = mode
        inode.size = size
        inode.mtimeNs = BigInt(mtime)
        inode.ctimeNs = ctime === mtime ? inode.mtimeNs : BigInt(ctime)
        return
      }
      case 'target':
        this.get(change[1], Symlink).target = change[2]
        this.textBytes += change[2].length
        return
      case 'blocks': {
        const [, ino, index, block, count] = change
        const { blocks } = this.get(ino, RegularFile)
        for (let step = 0; step < count; step++) {
          const previous = blocks.get(index + step)
          if (previous !== undefined) this.onRelease(previous)
          blocks.set(index + step, block + step)
        }
        return
      }
      case 'link': {
        const directory = this.get(change[1], Directory)
        const inode = this.inodes.get(change[3]) ?? damaged(`inode ${change[3]} is missing`)
        const name = change[2]
        this.#count(directory, name, -1)
        directory.entries.set(name, inode)
        this.#count(directory, name, 1)
        if (inode instanceof Directory) inode.parent = directory
        return
      }
      case 'unlink': {
        const directory = this.get(change[1], Directory)
        this.#count(directory, change[2], -1)
        directory.entries.delete(change[2])
        return
      }
      case 'next':
        this.nextIno = change[1]
        return
      default:
        damaged('the journal holds a record of an unknown type')
    }
  }

  get<Kind extends Inode>(ino: number, kind: new (ino: number, mode: number) => Kind): Kind {
    const inode = this.inodes.get(ino)
    return inode instanceof kind ? inode : damaged(`inode ${ino} is missing or of the wrong type`)
  }

  /** Forgets an inode that has neither a name nor a holder. This needs no record: a restart does the same. */
  collect(inode: Inode): void {
    if (inode.names > 0 || inode.holds > 0) return
    if (inode instanceof RegularFile) this.#cut(inode, 0)
    if (inode instanceof Symlink) this.textBytes -= inode.target.length
    this.inodes.delete(inode.ino)
  }

  /** The changes that rebuild this tree. Unlinked inodes are among them, since later records may name them. */
  *snapshot(): Generator<Change> {
    for (const inode of this.inodes.values()) {
      yield inodeChange(inode.ino, inode)
      if (inode instanceof Symlink) yield ['target', inode.ino, inode.target]
      if (inode instanceof RegularFile) yield* blockChanges(inode.ino, inode.blocks)
    }
    for (const inode of this.inodes.values()) {
      if (!(inode instanceof Directory)) continue
      for (const { name, target } of inode.entries.all()) yield ['link', inode.ino, name, target.ino]
    }
    yield ['next', this.nextIno]
  }

  #add(ino: number, mode: number): Inode {
    const inode = newInode(ino, mode)
    if (ino <= HOME_INO) inode.names = 1
    this.inodes.set(ino, inode)
    this.nextIno = Math.max(this.nextIno, ino + 1)
    return inode
  }

  /** Counts an entry in or out, if it exists. */
  #count(directory: Directory, name: ByteString, step: 1 | -1): void {
    const inode = directory.entries.get(name)
    if (!inode) return
    inode.names += step
    this.entryCount += step
    this.textBytes += step * name.length
    if (inode instanceof Directory) directory.subdirectories += step
  }

  /** Visits the cut range or the file's blocks, whichever is fewer: a sparse file's range can be huge. */
  #cut({ blocks, size }: RegularFile, newSize: number): void {
    const first = Math.ceil(newSize / BLOCK_SIZE)
    const length = Math.ceil(size / BLOCK_SIZE) - first
    const indexes = length < blocks.size ? Array.from({ length }, (_, step) => first + step) : blocks.keys()
    for (const index of indexes) {
      const block = blocks.get(index)
      if (index < first || block === undefined) continue
      this.onRelease(block)
      blocks.delete(index)
    }
  }
}

export function blockChanges(ino: number, placed: Iterable<[index: number, block: number]>): Change[] {
  return runsOf(placed).map(({ index, block, count }) => ['blocks', ino, index, block, count])
}
