import { S_IFDIR, S_IFLNK, S_IFMT } from '../protocol/files.ts'
import { fail } from './errno.ts'
import { type ByteString, checkName, PATH_MAX } from './names.ts'
import { clearPastEnd, readInto, writeAt } from './store/contents.ts'
import { type Attributes, Directory, type Inode, PERMISSIONS, RegularFile } from './store/inode.ts'
import type { Store } from './store/store.ts'
import { type Change, HOME_INO, inodeChange, WORKSPACES_INO } from './store/tree.ts'

export const MAX_FILE_SIZE = 2 ** 40
/** The index is held in memory, so without these two a guest could make a volume too large to open. */
export const MAX_ENTRIES = 1_000_000
const MAX_TEXT_BYTES = 2 ** 26

export function asDirectory(inode: Inode): Directory {
  return inode instanceof Directory ? inode : fail('ENOTDIR')
}

function asFile(inode: Inode): RegularFile {
  return inode instanceof RegularFile ? inode : fail(inode instanceof Directory ? 'EISDIR' : 'EINVAL')
}

export function lookup(directory: Directory, name: ByteString): Inode | undefined {
  checkName(name)
  return directory.entries.get(name)
}

function isWithin(inner: Directory, outer: Inode): boolean {
  let directory = inner
  while (directory !== outer && directory.parent !== directory) directory = directory.parent
  return directory === outer
}

export interface NewAttributes {
  permissions?: number
  size?: number
  mtimeNs?: bigint | 'now'
}

/** POSIX calls on inodes, with Linux's errors. Each happens whole or not at all, also across a crash. */
export class Volume {
  readonly store: Store
  readonly workspaces: Directory
  readonly home: Directory
  #lastMs = 0
  #lastNs = 0n

  constructor(store: Store) {
    this.store = store
    if (store.tree.inodes.size === 0) {
      const roots = [WORKSPACES_INO, HOME_INO].map((ino) => this.#created(ino, S_IFDIR | 0o755, 0))
      store.change(roots, 'takes space')
    }
    this.workspaces = store.tree.get(WORKSPACES_INO, Directory)
    this.home = store.tree.get(HOME_INO, Directory)
  }

  /** Makes an inode of the type that `mode` gives. Only a symlink has a `target`. */
  make(directory: Directory, name: ByteString, mode: number, target: ByteString = ''): Inode {
    this.#checkVacant(directory, name)
    const ino = this.store.tree.nextIno
    const changes = [this.#created(ino, mode, target.length)]
    if (target) changes.push(['target', ino, target])
    this.store.change(
      [...changes, ['link', directory.ino, name, ino], this.#modified(directory)],
      'takes space',
    )
    return directory.entries.get(name)!
  }

  symlink(directory: Directory, name: ByteString, target: ByteString): Inode {
    if (target === '') fail('ENOENT')
    if (target.length >= PATH_MAX) fail('ENAMETOOLONG')
    if (target.includes('\0')) fail('EINVAL')
    return this.make(directory, name, S_IFLNK | 0o777, target)
  }

  link(inode: Inode, directory: Directory, name: ByteString): void {
    this.#checkVacant(directory, name)
    if (inode instanceof Directory) fail('EPERM')
    if (inode.names === 0) fail('ENOENT')
    this.store.change(
      [['link', directory.ino, name, inode.ino], this.#changed(inode), this.#modified(directory)],
      'takes space',
    )
  }

  unlink(directory: Directory, name: ByteString, expected: 'directory' | 'other'): void {
    const inode = lookup(directory, name) ?? fail('ENOENT')
    checkRemovable(inode, expected === 'directory')
    this.store.change(
      [['unlink', directory.ino, name], this.#changed(inode), this.#modified(directory)],
      'frees space',
    )
    this.store.tree.collect(inode)
  }

  rename(from: Directory, name: ByteString, to: Directory, newName: ByteString): void {
    const inode = lookup(from, name) ?? fail('ENOENT')
    const replaced = lookup(to, newName)
    if (to.names === 0) fail('ENOENT')
    if (inode instanceof Directory && isWithin(to, inode)) fail('EINVAL')
    if (replaced instanceof Directory && isWithin(from, replaced)) fail('ENOTEMPTY')
    if (replaced === inode) return
    if (replaced) checkRemovable(replaced, inode instanceof Directory)
    else if (newName.length > name.length) this.#checkTextRoom()
    const changes: Change[] = [
      ['unlink', from.ino, name],
      ['link', to.ino, newName, inode.ino],
      this.#changed(inode),
      this.#modified(from),
    ]
    if (to !== from) changes.push(this.#modified(to))
    if (replaced) changes.push(this.#changed(replaced))
    this.store.change(changes, 'takes space')
    if (replaced) this.store.tree.collect(replaced)
  }

  /** How many bytes a read of `length` at `offset` gives. */
  available(inode: Inode, offset: number, length: number): number {
    return Math.max(0, Math.min(length, asFile(inode).size - offset))
  }

  /** `into` must be zeroed. */
  read(inode: Inode, offset: number, into: Uint8Array): void {
    readInto(this.store, asFile(inode), offset, into)
  }

  write(inode: Inode, offset: number, data: Uint8Array): void {
    const file = asFile(inode)
    if (data.length === 0) return
    const size = Math.max(file.size, offset + data.length)
    if (size > MAX_FILE_SIZE) fail('EFBIG')
    writeAt(this.store, file, offset, data, this.#modified(file, size))
  }

  /** A new size also sets the time of modification, unless one is given. */
  setAttributes(inode: Inode, { permissions, size, mtimeNs }: NewAttributes): void {
    const update: Partial<Attributes> = {}
    if (permissions !== undefined) update.mode = (inode.mode & S_IFMT) | (permissions & PERMISSIONS)
    if (size !== undefined) {
      const file = asFile(inode)
      if (size > MAX_FILE_SIZE) fail('EFBIG')
      if (size > file.size) clearPastEnd(this.store, file)
      update.size = size
    }
    const now = this.#now()
    if (typeof mtimeNs === 'bigint') update.mtimeNs = mtimeNs
    else if (mtimeNs === 'now' || size !== undefined) update.mtimeNs = now
    const shrinks = size !== undefined && size < inode.size
    this.store.change([this.#changed(inode, update, now)], shrinks ? 'frees space' : 'takes space')
  }

  /** Keeps an inode, even an unlinked one, until the matching `release`. */
  hold(inode: Inode): void {
    inode.holds++
  }

  release(inode: Inode): void {
    inode.holds--
    this.store.tree.collect(inode)
  }

  #checkVacant(directory: Directory, name: ByteString): void {
    if (lookup(directory, name)) fail('EEXIST')
    if (directory.names === 0) fail('ENOENT')
    if (this.store.tree.entryCount >= MAX_ENTRIES) fail('ENOSPC', `the volume holds ${MAX_ENTRIES} names`)
    this.#checkTextRoom()
  }

  #checkTextRoom(): void {
    if (this.store.tree.textBytes >= MAX_TEXT_BYTES) fail('ENOSPC', 'names and symlink targets take 64 MiB')
  }

  /** The clock ticks in milliseconds; nanoseconds count the changes within a tick, to keep their order. */
  #now(): bigint {
    const ms = Date.now()
    this.#lastNs = ms === this.#lastMs ? this.#lastNs + 1n : BigInt(ms) * 1_000_000n
    this.#lastMs = ms
    return this.#lastNs
  }

  #created(ino: number, mode: number, size: number): Change {
    const now = this.#now()
    return inodeChange(ino, { mode, size, mtimeNs: now, ctimeNs: now })
  }

  #modified(inode: Inode, size = inode.size): Change {
    const now = this.#now()
    return this.#changed(inode, { size, mtimeNs: now }, now)
  }

  /** An inode's ctime rises with every change, even if the clock was set back. */
  #changed(inode: Inode, update: Partial<Attributes> = {}, now = this.#now()): Change {
    const { ino, mode, size, mtimeNs, ctimeNs } = inode
    return inodeChange(ino, { mode, size, mtimeNs, ...update, ctimeNs: now > ctimeNs ? now : ctimeNs + 1n })
  }
}

function checkRemovable(inode: Inode, expectsDirectory: boolean): void {
  if (!expectsDirectory && inode instanceof Directory) fail('EISDIR')
  if (expectsDirectory && asDirectory(inode).entries.size > 0) fail('ENOTEMPTY')
}
