import { fail } from '../errno.ts'
import type { Directory, Inode } from '../store/inode.ts'
import { asDirectory, type Volume } from '../volume.ts'

const MAX_FIDS = 2 ** 20

interface Fid {
  inode: Inode
  opened?: 'in place' | 'to append'
}

/** A connection's fids. Each holds an inode and not a path, so it follows renames and outlives an unlink. */
export class Fids {
  readonly #volume: Volume
  readonly #fids = new Map<number, Fid>()

  constructor(volume: Volume) {
    this.#volume = volume
  }

  /**
   * While any process has a file open, Linux keeps the fid that it got for the name, and never looks the name
   * up again. So a fid that is not open moves on to the file that a file tool put in its file's place.
   */
  get(id: number): Fid {
    const fid = this.#fids.get(id) ?? fail('EBADF')
    if (fid.opened) return fid
    let latest = fid.inode
    while (latest.replacedBy) latest = latest.replacedBy
    if (latest !== fid.inode && latest.names > 0) this.move(fid, latest)
    return fid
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
    this.#fids.set(id, { inode })
  }

  move(fid: Fid, inode: Inode): void {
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
