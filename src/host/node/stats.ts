import { type FileStat, S_IFDIR, S_IFLNK, S_IFMT, S_IFREG } from '../../protocol/files.ts'

type Kind = Record<'isFile' | 'isDirectory' | 'isSymbolicLink', () => boolean>

export type Dirent = Kind & { name: string }

export type Stats<N = number | bigint> = Kind &
  Record<'dev' | 'ino' | 'mode' | 'nlink' | 'size' | 'mtimeMs' | 'ctimeMs', N> &
  Record<'mtimeNs' | 'ctimeNs', bigint>

export interface StatOptions {
  bigint?: boolean
}

export function kindOf(mode: number): Kind {
  const type = mode & S_IFMT
  return {
    isFile: () => type === S_IFREG,
    isDirectory: () => type === S_IFDIR,
    isSymbolicLink: () => type === S_IFLNK,
  }
}

/** dsh takes equal `dev` and `ino` for one folder when it checks a write, so each tree needs its own `dev`. */
const devices = new Map<object, number>()

/** Node's `Stats` or `BigIntStats` for a file of `tree`. */
export function toStats(tree: object, stat: FileStat, options?: StatOptions): Stats {
  if (!devices.has(tree)) devices.set(tree, devices.size + 1)
  const number = options?.bigint ? BigInt : Number
  return {
    ...kindOf(stat.mode),
    dev: number(devices.get(tree)!),
    ino: number(stat.ino),
    mode: number(stat.mode),
    nlink: number(stat.nlink),
    size: number(stat.size),
    mtimeMs: number(stat.mtimeNs / 1_000_000n),
    ctimeMs: number(stat.ctimeNs / 1_000_000n),
    mtimeNs: stat.mtimeNs,
    ctimeNs: stat.ctimeNs,
  }
}
