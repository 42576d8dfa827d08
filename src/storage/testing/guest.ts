import { CodedError } from '../../protocol/errors.ts'
import { ERRNO } from '../errno.ts'
import type { ByteString } from '../names.ts'
import { MAX_MESSAGE_SIZE, RLERROR, T } from '../ninep/protocol.ts'
import type { Server } from '../ninep/server.ts'
import { HEADER_SIZE, Reader, Writer } from '../ninep/wire.ts'

export const ROOT = 0
const writer = new Writer(MAX_MESSAGE_SIZE)

/** A number is four bytes and a bigint eight. An array is the names of a walk, with their count. */
export type Field = number | bigint | ByteString | ByteString[] | Uint8Array

export function message(type: number, ...fields: Field[]): Uint8Array<ArrayBuffer> {
  for (const field of fields) {
    if (typeof field === 'number') writer.u32(field)
    else if (typeof field === 'bigint') writer.i64(field)
    else if (typeof field === 'string') writer.string(field)
    else if (field instanceof Uint8Array) writer.space(field.length).set(field)
    else field.reduce((rest, name) => rest.string(name), writer.u16(field.length))
  }
  return writer.finish(type, 1)
}

export const ATTACH = message(T.attach, ROOT, 0xffffffff, 'root', '', 0)

/** The client's side of 9p, for tests. A refusal is thrown with its errno name. */
export class Guest {
  readonly #server: Server
  #lastFid = ROOT

  constructor(server: Server) {
    this.#server = server
    server.answer(ATTACH)
  }

  call(type: number, ...fields: Field[]): Reader {
    const bytes = this.#server.answer(message(type, ...fields))
    const reply = new Reader(bytes.subarray(HEADER_SIZE))
    if (bytes[4] !== RLERROR) return reply
    const errno = reply.u32()
    const [code] = Object.entries(ERRNO).find(([, [number]]) => number === errno)!
    throw new CodedError(code, code)
  }

  walk(names: ByteString[], from = ROOT): number {
    this.call(T.walk, from, ++this.#lastFid, names)
    return this.#lastFid
  }

  create(name: ByteString, flags = 2, directory = ROOT): number {
    const fid = this.walk([], directory)
    this.call(T.lcreate, fid, name, flags, 0o644, 0)
    return fid
  }

  write(fid: number, offset: number, data: Uint8Array): void {
    this.call(T.write, fid, BigInt(offset), data.length, data)
  }

  read(fid: number, offset: number, count: number): Uint8Array {
    const reply = this.call(T.read, fid, BigInt(offset), count)
    return reply.bytes(reply.u32())
  }

  readdir(fid: number, offset: number, count: number): { name: ByteString; offset: number; type: number }[] {
    const reply = this.call(T.readdir, fid, BigInt(offset), count)
    const entries = []
    for (const size = reply.u32(); reply.skip(0) < 4 + size;) {
      reply.skip(13)
      entries.push({ offset: reply.u64(), type: reply.u8(), name: reply.string() })
    }
    return entries
  }

  getattr(fid: number) {
    const reply = this.call(T.getattr, fid, 0x3fffn)
    reply.skip(13)
    const [ino, mode, uid, gid, nlink] = [reply.u64(), reply.u32(), reply.u32(), reply.u32(), reply.u64()]
    const [, size, , sectors] = [reply.u64(), reply.u64(), reply.u64(), reply.u64()]
    reply.skip(16)
    return { ino, mode, uid, gid, nlink, size, sectors, mtime: [reply.i64(), reply.i64()] }
  }

  setattr(fid: number, valid: number, { mode = 0, owner = 0, size = 0n, mtime = [0n, 0n] }): void {
    this.call(T.setattr, fid, valid, mode, owner, owner, size, 0n, 0n, ...mtime)
  }
}
