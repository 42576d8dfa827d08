import crc32 from 'crc-32'
import { fail } from '../errno.ts'

/** The byte layout of a journal file, which docs/storage.md describes. */
export const FORMAT_VERSION = 1
export const HEADER_SIZE = 32
export const MARK_AT = HEADER_SIZE
export const FRAMES_AT = 64
export const FRAME_OVERHEAD = 8

const encoder = new TextEncoder()
const decoder = new TextDecoder()
const MAGIC = 'DSHVOLUM'

export interface Header {
  /** Of two journals, the one with the higher generation is current. */
  generation: number
  /** Seeds each frame's checksum, so that bytes left by an earlier use of the file never pass for a frame. */
  salt: number
  checkpointEnd: number
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
const checksum = (bytes: Uint8Array, salt: number): number => crc32.buf(bytes, salt) >>> 0

export function encodeHeader({ generation, salt, checkpointEnd }: Header): Uint8Array {
  const bytes = new Uint8Array(HEADER_SIZE)
  const view = viewOf(bytes)
  encoder.encodeInto(MAGIC, bytes)
  view.setUint32(8, FORMAT_VERSION, true)
  view.setUint32(12, generation, true)
  view.setUint32(16, salt, true)
  view.setUint32(20, checkpointEnd, true)
  view.setUint32(28, checksum(bytes.subarray(0, 28), 0), true)
  return bytes
}

/** Nothing for a header that is erased, torn or damaged. A later format is refused. */
export function decodeHeader(bytes: Uint8Array): Header | undefined {
  if (bytes.length < HEADER_SIZE || decoder.decode(bytes.subarray(0, 8)) !== MAGIC) return undefined
  const view = viewOf(bytes)
  if (view.getUint32(28, true) !== checksum(bytes.subarray(0, 28), 0)) return undefined
  const version = view.getUint32(8, true)
  if (version > FORMAT_VERSION) {
    fail(
      'EOPNOTSUPP',
      `the stored files have format ${version}, and this release reads format ${FORMAT_VERSION}. ` +
        'They have been left as they are: update the extension to open them',
    )
  }
  return {
    generation: view.getUint32(12, true),
    salt: view.getUint32(16, true),
    checkpointEnd: view.getUint32(20, true),
  }
}

export function encodeFrame(text: string, salt: number): Uint8Array {
  const payload = encoder.encode(text)
  const bytes = new Uint8Array(FRAME_OVERHEAD + payload.length)
  const view = viewOf(bytes)
  bytes.set(payload, FRAME_OVERHEAD)
  view.setUint32(4, payload.length, true)
  view.setUint32(0, checksum(bytes.subarray(4), salt), true)
  return bytes
}

/** Nothing where no whole frame starts at `at`. */
export function decodeFrame(
  bytes: Uint8Array,
  at: number,
  salt: number,
): { text: string; end: number } | undefined {
  if (at + FRAME_OVERHEAD > bytes.length) return undefined
  const view = viewOf(bytes)
  const length = view.getUint32(at + 4, true)
  const end = at + FRAME_OVERHEAD + length
  if (length === 0 || end > bytes.length) return undefined
  if (view.getUint32(at, true) !== checksum(bytes.subarray(at + 4, end), salt)) return undefined
  return { text: decoder.decode(bytes.subarray(at + FRAME_OVERHEAD, end)), end }
}
