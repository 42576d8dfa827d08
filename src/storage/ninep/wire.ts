import { fail } from '../errno.ts'
import { type ByteString, fromBytes } from '../names.ts'

/** size[4] type[1] tag[2] */
export const HEADER_SIZE = 7

/** Reads a 9p message's little-endian fields in order. A field past the end is `EPROTO`. */
export class Reader {
  readonly #bytes: Uint8Array
  readonly #view: DataView
  #at = 0

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  }

  u8(): number {
    return this.#view.getUint8(this.skip(1))
  }

  u16(): number {
    return this.#view.getUint16(this.skip(2), true)
  }

  u32(): number {
    return this.#view.getUint32(this.skip(4), true)
  }

  /** Inexact above 2^53, which is far past every limit on a size or an offset. */
  u64(): number {
    return this.u32() + this.u32() * 2 ** 32
  }

  i64(): bigint {
    return this.#view.getBigInt64(this.skip(8), true)
  }

  bytes(length: number): Uint8Array {
    return this.#bytes.subarray(this.skip(length), this.#at)
  }

  string(): ByteString {
    return fromBytes(this.bytes(this.u16()))
  }

  /** Returns where the skipped bytes begin. */
  skip(length: number): number {
    if (this.#at + length > this.#bytes.length) fail('EPROTO')
    this.#at += length
    return this.#at - length
  }
}

/** Builds one message at a time in a buffer that it reuses. */
export class Writer {
  readonly #bytes: Uint8Array
  readonly #view: DataView
  #at = HEADER_SIZE

  constructor(capacity: number) {
    this.#bytes = new Uint8Array(capacity)
    this.#view = new DataView(this.#bytes.buffer)
  }

  /** Drops the fields written so far. */
  restart(): this {
    this.#at = HEADER_SIZE
    return this
  }

  u8(value: number): this {
    this.#view.setUint8(this.#advance(1), value)
    return this
  }

  u16(value: number): this {
    this.#view.setUint16(this.#advance(2), value, true)
    return this
  }

  u32(value: number): this {
    this.#view.setUint32(this.#advance(4), value, true)
    return this
  }

  u64(value: number): this {
    return this.u32(value % 2 ** 32).u32(Math.floor(value / 2 ** 32))
  }

  i64(value: bigint): this {
    this.#view.setBigInt64(this.#advance(8), value, true)
    return this
  }

  string(value: ByteString): this {
    this.u16(value.length)
    for (let index = 0; index < value.length; index++) this.u8(value.charCodeAt(index))
    return this
  }

  /** Zeroed bytes of the message, for the caller to fill. */
  space(length: number): Uint8Array {
    return this.#bytes.subarray(this.#advance(length), this.#at).fill(0)
  }

  /** The message, in a buffer of its own. The writer is then ready for the next. */
  finish(type: number, tag: number): Uint8Array<ArrayBuffer> {
    const size = this.#at
    this.#at = 0
    this.u32(size).u8(type).u16(tag)
    return this.#bytes.slice(0, size)
  }

  #advance(length: number): number {
    this.#at += length
    return this.#at - length
  }
}
