import { S_IFDIR, S_IFLNK, S_IFMT, S_IFREG } from '../../protocol/files.ts'
import type { ByteString } from '../names.ts'
import { Entries } from './entries.ts'

export const PERMISSIONS = 0o7777

export interface Attributes {
  mode: number
  size: number
  mtimeNs: bigint
  ctimeNs: bigint
}

export class Inode implements Attributes {
  readonly ino: number
  mode: number
  size = 0
  mtimeNs = 0n
  ctimeNs = 0n
  /** How many directory entries name it. A root counts as named once. */
  names = 0
  /** How many 9p fids hold it. It outlives its last name until they are gone. */
  holds = 0
  /** The file that a file tool renamed over this one's last name. It is not stored. */
  replacedBy: Inode | undefined

  constructor(ino: number, mode: number) {
    this.ino = ino
    this.mode = mode
  }

  get nlink(): number {
    return this.names
  }
}

export class RegularFile extends Inode {
  /** From the index of a block in the file to its number on the medium. A missing index is a hole. */
  readonly blocks = new Map<number, number>()
}

export class Symlink extends Inode {
  target: ByteString = ''
}

export class Directory extends Inode {
  readonly entries = new Entries<Inode>()
  /** A root is its own parent, so `..` never leaves it. */
  parent: Directory = this
  subdirectories = 0

  override get nlink(): number {
    return this.names === 0 ? 0 : 2 + this.subdirectories
  }
}

export function newInode(ino: number, mode: number): Inode {
  switch (mode & S_IFMT) {
    case S_IFREG:
      return new RegularFile(ino, mode)
    case S_IFDIR:
      return new Directory(ino, mode)
    case S_IFLNK:
      return new Symlink(ino, mode)
    default:
      return new Inode(ino, mode)
  }
}
