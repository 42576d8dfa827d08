import { fail } from '../errno.ts'
import type { Directory, Inode } from '../store/inode.ts'
import { asDirectory, type Volume } from '../volume.ts'

const MAX_FIDS = 2 ** 20

interface Fid {
  inode: Inode
  appends: boolean
}

/** A connection's fids. Each holds an inode and not a path, so it follows renames and outlives an unlink. */
export class Fids {
  readonly #volume: Volume
  readonly #fids = new Map<number, Fid>()

  constructor(volume: Volume) {
    this.#volume = volume
  }

  get(id: number): Fid {
    return this.#fids.get(id) ?? fail('EBADF')
  }

  inode(id: number): Inode {
    return this.get(id).inode
  }

  directory(id: number): Directory {
    return asDirectory(this.inode(id))
  }

  add(id: number, inode: Inode): void {
    if (this.#fids.has(id)) fail('EBADF')
    if (this.#fids.size >= MAX_FIDS) fail('EMFILE')
    this.#volume.hold(inode)
    this.#fids.set(id, { inode, appends: false })
  }

  move(id: number, inode: Inode): void {
    const fid = this.get(id)
    this.#volume.hold(inode)
    this.#volume.release(fid.inode)
    fid.inode = inode
  }

  delete(id: number): void {
    this.#volume.release(this.inode(id))
    this.#fids.delete(id)
  }

  clear(): void {
    for (const id of this.#fids.keys()) this.delete(id)
  }
}
