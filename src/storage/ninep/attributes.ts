import { fail } from '../errno.ts'
import { NAME_MAX } from '../names.ts'
import { BLOCK_SIZE, MAX_BLOCKS } from '../store/blocks.ts'
import { Directory, type Inode, RegularFile, Symlink } from '../store/inode.ts'
import type { Store } from '../store/store.ts'
import { MAX_ENTRIES, type NewAttributes } from '../volume.ts'
import { SET } from './protocol.ts'
import type { Reader, Writer } from './wire.ts'

const NS = 1_000_000_000n
const GETATTR_BASIC = 0x7ff
const V9FS_MAGIC = 0x01021997
/** Programs size their buffers by `st_blksize`, and each buffer costs the guest a round trip. */
const PREFERRED_IO_SIZE = 128 * 1024

/** The version is constant: Linux takes a qid with another version for another inode. */
export function writeQid(reply: Writer, inode: Inode): Writer {
  const type = inode instanceof Directory ? 0x80 : inode instanceof Symlink ? 0x02 : 0
  return reply.u8(type).u32(0).u64(inode.ino)
}

function writeTime(reply: Writer, timeNs: bigint): void {
  const nanoseconds = ((timeNs % NS) + NS) % NS
  reply.i64((timeNs - nanoseconds) / NS).i64(nanoseconds)
}

/** Root owns everything, and the time of access is that of modification: neither is stored. */
export function writeAttributes(reply: Writer, inode: Inode): void {
  const sectors = inode instanceof RegularFile ? inode.blocks.size * (BLOCK_SIZE / 512) : 0
  writeQid(reply.u64(GETATTR_BASIC), inode)
  reply.u32(inode.mode).u32(0).u32(0).u64(inode.nlink).u64(0)
  reply.u64(inode.size).u64(PREFERRED_IO_SIZE).u64(sectors)
  for (const time of [inode.mtimeNs, inode.mtimeNs, inode.ctimeNs]) writeTime(reply, time)
  // The time of birth, the generation and the data version, which the mask leaves out.
  reply.space(32)
}

/** Owners and times of access are accepted and dropped, so that `tar` and `cp -a` succeed. */
export function readAttributes(request: Reader): NewAttributes {
  const valid = request.u32()
  const mode = request.u32()
  request.skip(8)
  const size = request.u64()
  request.skip(16)
  const [seconds, nanoseconds] = [request.i64(), request.i64()]
  const attributes: NewAttributes = {}
  if (valid & SET.mode) attributes.permissions = mode
  if (valid & SET.size) attributes.size = size
  if (valid & SET.mtime) attributes.mtimeNs = 'now'
  if (valid & SET.mtime && valid & SET.mtimeGiven) {
    if (nanoseconds < 0n || nanoseconds >= NS) fail('EINVAL')
    attributes.mtimeNs = seconds * NS + nanoseconds
  }
  return attributes
}

/** Reports the volume's own limits. The disk under it may fill sooner. */
export function writeStatfs(reply: Writer, { allocator, tree }: Store): void {
  const free = MAX_BLOCKS - allocator.taken
  reply.u32(V9FS_MAGIC).u32(BLOCK_SIZE).u64(MAX_BLOCKS).u64(free).u64(free)
  reply
    .u64(MAX_ENTRIES)
    .u64(MAX_ENTRIES - tree.entryCount)
    .u64(0)
    .u32(NAME_MAX)
}
