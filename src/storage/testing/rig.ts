import { createHash } from 'node:crypto'
import { codeOf } from '../../protocol/errors.ts'
import { filesOf } from '../files.ts'
import { Server } from '../ninep/server.ts'
import { Directory, type Inode, RegularFile, Symlink } from '../store/inode.ts'
import { Store, type Tuning } from '../store/store.ts'
import { Volume } from '../volume.ts'
import { Guest } from './guest.ts'
import { MemoryDisk } from './memory.ts'

/** Makes checkpoints and compaction happen within a few operations. */
export const EAGER: Tuning = { tail: 600, reserve: 600, slack: 0 }

export const bytes = (text: string): Uint8Array => new TextEncoder().encode(text)

/** Bytes that are never zero and differ from block to block, so that a misplaced one shows. */
export function pattern(length: number, seed: number): Uint8Array {
  return new Uint8Array(length).map((_, index) => 1 + ((index + seed) % 251))
}

/** A call's result, or its errno name. */
export async function outcome<Result>(call: () => Result): Promise<Awaited<Result> | string> {
  try {
    return await call()
  } catch (error) {
    const code = codeOf(error)
    if (!code) throw error
    return code
  }
}

/** Storage without its timers, so that a test decides when it commits and compacts. */
export function rig(disk = new MemoryDisk(), tuning?: Tuning) {
  const store = new Store(disk.medium, tuning)
  const volume = new Volume(store)
  const server = new Server(volume)
  const files = filesOf(volume, async () => store.commit())
  return { disk, store, volume, server, files, guest: new Guest(server) }
}

/** Everything that a reader can learn of a tree, as text. */
export function describeTree(volume: Volume, inode: Inode, path = ''): string {
  const { ino, mode, nlink, size, mtimeNs, ctimeNs } = inode
  const line = [path, ino, mode, nlink, size, mtimeNs, ctimeNs]
  if (inode instanceof Symlink) line.push(inode.target)
  if (inode instanceof RegularFile) {
    const contents = new Uint8Array(Math.min(size, 2 ** 20))
    volume.read(inode, 0, contents)
    line.push(createHash('sha1').update(contents).digest('hex'))
  }
  const entries = inode instanceof Directory ? [...inode.entries.all()] : []
  const below = entries.map(({ name, target }) => describeTree(volume, target, `${path}/${name}`))
  return [line.join(' '), ...below.sort()].join('\n')
}
