/** The 9P2000.L requests that are served. A reply's type is one more than its request's. */
export const T = {
  statfs: 8,
  lopen: 12,
  lcreate: 14,
  symlink: 16,
  mknod: 18,
  readlink: 22,
  getattr: 24,
  setattr: 26,
  readdir: 40,
  fsync: 50,
  lock: 52,
  getlock: 54,
  link: 70,
  mkdir: 72,
  renameat: 74,
  unlinkat: 76,
  version: 100,
  attach: 104,
  flush: 108,
  walk: 110,
  read: 116,
  write: 118,
  clunk: 120,
  remove: 122,
} as const

export const RLERROR = 7
export const VERSION = '9P2000.L'
export const MAX_MESSAGE_SIZE = 512 * 1024
/** Linux refuses to mount with less. */
export const MIN_MESSAGE_SIZE = 4096
export const MAX_WALK = 16

export const OPEN = { truncate: 0o1000, append: 0o2000 } as const
export const AT_REMOVEDIR = 0x200
/** Bits of `valid` in Tsetattr. `mtime` without `mtimeGiven` asks for the server's clock. */
export const SET = { mode: 0x1, size: 0x8, mtime: 0x20, mtimeGiven: 0x100 } as const
