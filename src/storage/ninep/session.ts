import { S_IFDIR, S_IFIFO, S_IFMT, S_IFREG, S_IFSOCK } from '../../protocol/files.ts'
import { fail } from '../errno.ts'
import type { ByteString } from '../names.ts'
import type { Entry } from '../store/entries.ts'
import { Directory, type Inode, PERMISSIONS, Symlink } from '../store/inode.ts'
import { lookup, type Volume } from '../volume.ts'
import { readAttributes, writeAttributes, writeQid, writeStatfs } from './attributes.ts'
import { Fids } from './fids.ts'
import { AT_REMOVEDIR, MAX_MESSAGE_SIZE, MAX_WALK, MIN_MESSAGE_SIZE, OPEN, T, VERSION } from './protocol.ts'
import { HEADER_SIZE, type Reader, type Writer } from './wire.ts'

const LOCK_GRANTED = 0
const UNLOCKED = 2
/** qid[13] offset[8] type[1] and the length of the name. */
const DIRENT_OVERHEAD = 24

/** One step of a walk. It never follows a symlink: the guest does that, in its own tree. */
function step(from: Inode, name: ByteString): Inode | undefined {
  if (!(from instanceof Directory) || from.names === 0) return undefined
  return name === '.' ? from : name === '..' ? from.parent : lookup(from, name)
}

/** A directory's entries after `offset`, with `.` and `..` at offsets 1 and 2. */
function* listing(directory: Directory, offset: number): Generator<Entry<Inode>> {
  if (offset < 1) yield { name: '.', cookie: 1, target: directory }
  if (offset < 2) yield { name: '..', cookie: 2, target: directory.parent }
  for (const entry of directory.entries.after(offset - 2)) yield { ...entry, cookie: entry.cookie + 2 }
}

/** The requests of one connection. Every fid descends from the workspaces' root, so none can reach the home. */
export class Session {
  readonly #volume: Volume
  readonly #fids: Fids
  #messageSize = MAX_MESSAGE_SIZE

  constructor(volume: Volume) {
    this.#volume = volume
    this.#fids = new Fids(volume)
  }

  close(): void {
    this.#fids.clear()
  }

  /** Carries out a request and writes the reply's fields, or throws. */
  serve(type: number, request: Reader, reply: Writer): unknown {
    const volume = this.#volume
    const fids = this.#fids
    const inode = (): Inode => fids.inode(request.u32())
    const directory = (): Directory => fids.directory(request.u32())

    switch (type) {
      case T.version:
        return this.#version(request.u32(), request.string(), reply)
      case T.attach:
        fids.add(request.u32(), volume.workspaces)
        return writeQid(reply, volume.workspaces)
      case T.walk:
        return this.#walk(request, reply)
      case T.clunk:
        return fids.delete(request.u32())
      case T.remove:
        // Linux sends this, and Trename, only to a server without Tunlinkat. Even refused, it ends the fid.
        fids.delete(request.u32())
        return fail('EOPNOTSUPP')
      case T.lopen:
        return this.#open(request.u32(), request.u32(), reply)
      case T.lcreate: {
        const [id, name, flags, mode] = [request.u32(), request.string(), request.u32(), request.u32()]
        fids.move(fids.get(id), volume.make(fids.directory(id), name, S_IFREG | (mode & PERMISSIONS)))
        return this.#open(id, flags & ~OPEN.truncate, reply)
      }
      case T.mkdir:
        return writeQid(
          reply,
          volume.make(directory(), request.string(), S_IFDIR | (request.u32() & PERMISSIONS)),
        )
      case T.symlink:
        return writeQid(reply, volume.symlink(directory(), request.string(), request.string()))
      case T.mknod: {
        const [parent, name, mode] = [directory(), request.string(), request.u32()]
        const kind = mode & S_IFMT || S_IFREG
        if (![S_IFREG, S_IFIFO, S_IFSOCK].includes(kind)) fail('EPERM')
        return writeQid(reply, volume.make(parent, name, kind | (mode & PERMISSIONS)))
      }
      case T.link: {
        const parent = directory()
        return volume.link(inode(), parent, request.string())
      }
      case T.renameat:
        return volume.rename(directory(), request.string(), directory(), request.string())
      case T.unlinkat:
        return volume.unlink(
          directory(),
          request.string(),
          request.u32() & AT_REMOVEDIR ? 'directory' : 'other',
        )
      case T.readlink: {
        const link = inode()
        if (!(link instanceof Symlink)) fail('EINVAL')
        if (link.target.length > this.#room(Infinity)) fail('ENAMETOOLONG')
        return reply.string(link.target)
      }
      case T.getattr:
        return writeAttributes(reply, inode())
      case T.setattr:
        return volume.setAttributes(inode(), readAttributes(request))
      case T.statfs:
        inode()
        return writeStatfs(reply, volume.store)
      case T.read: {
        const [file, offset] = [inode(), request.u64()]
        const count = volume.available(file, offset, this.#room(request.u32()))
        return volume.read(file, offset, reply.u32(count).space(count))
      }
      case T.write: {
        const [fid, offset, data] = [fids.get(request.u32()), request.u64(), request.bytes(request.u32())]
        // The guest computes an append's offset from a size that another writer may have changed since.
        volume.write(fid.inode, fid.opened === 'to append' ? fid.inode.size : offset, data)
        return reply.u32(data.length)
      }
      case T.readdir:
        return this.#readdir(directory(), request.u64(), this.#room(request.u32()), reply)
      case T.fsync:
        inode()
        return volume.store.commit()
      // The guest's kernel settles locks among its own processes before it asks, and nobody else takes any.
      case T.lock:
        inode()
        return reply.u8(LOCK_GRANTED)
      case T.getlock:
        inode()
        request.skip(1)
        return reply.u8(UNLOCKED).i64(request.i64()).i64(request.i64()).u32(request.u32()).string('')
      // Requests are answered in order, so the one to be cancelled already has its reply.
      case T.flush:
        return undefined
      default:
        return fail('EOPNOTSUPP')
    }
  }

  /** How much of `count` bytes fits in a reply. */
  #room(count: number): number {
    return Math.min(count, this.#messageSize - HEADER_SIZE - 4)
  }

  #version(messageSize: number, version: string, reply: Writer): void {
    if (messageSize < MIN_MESSAGE_SIZE) fail('EINVAL')
    this.close()
    this.#messageSize = Math.min(messageSize, MAX_MESSAGE_SIZE)
    reply.u32(this.#messageSize).string(version === VERSION ? VERSION : 'unknown')
  }

  /** A walk that fails after its first name answers with the steps that it made, and binds nothing. */
  #walk(request: Reader, reply: Writer): void {
    const [id, newId, count] = [request.u32(), request.u32(), request.u16()]
    if (count > MAX_WALK) fail('EINVAL')
    let inode = this.#fids.inode(id)
    const walked: Inode[] = []
    for (let next; walked.length < count && (next = step(inode, request.string()));)
      walked.push((inode = next))
    if (walked.length === count) {
      if (newId === id) this.#fids.move(this.#fids.get(id), inode)
      else this.#fids.add(newId, inode)
    } else if (walked.length === 0) {
      fail(inode instanceof Directory ? 'ENOENT' : 'ENOTDIR')
    }
    reply.u16(walked.length)
    for (const visited of walked) writeQid(reply, visited)
  }

  #open(id: number, flags: number, reply: Writer): void {
    const fid = this.#fids.get(id)
    if (flags & OPEN.truncate) this.#volume.setAttributes(fid.inode, { size: 0 })
    fid.opened = flags & OPEN.append ? 'to append' : 'in place'
    writeQid(reply, fid.inode).u32(0)
  }

  #readdir(directory: Directory, offset: number, room: number, reply: Writer): void {
    const entries: Entry<Inode>[] = []
    let size = 0
    for (const entry of listing(directory, offset)) {
      const needed = DIRENT_OVERHEAD + entry.name.length
      if (size + needed > room) {
        // An empty reply would pass for the end of the directory.
        if (size === 0) fail('EINVAL')
        break
      }
      size += needed
      entries.push(entry)
    }
    reply.u32(size)
    for (const { name, cookie, target } of entries) {
      writeQid(reply, target)
        .u64(cookie)
        .u8(target.mode >> 12)
        .string(name)
    }
  }
}
