import { messageOf } from '../../protocol/errors.ts'
import { fail, unlessFull } from '../errno.ts'
import {
  decodeFrame,
  decodeHeader,
  encodeFrame,
  encodeHeader,
  FRAME_OVERHEAD,
  FRAMES_AT,
  type Header,
  HEADER_SIZE,
  MARK_AT,
} from './frames.ts'
import { damaged, type MediumFile } from './medium.ts'

const newSalt = (): number => crypto.getRandomValues(new Uint32Array(1))[0]!

function readHeader(file: MediumFile): Header | undefined {
  return decodeHeader(file.read(0, new Uint8Array(Math.min(file.size, HEADER_SIZE))))
}

/**
 * A sequence of texts, each stored whole or not at all: a checkpoint, then a tail. Two files take turns to
 * hold it. They grow together, so that on a full disk the spare one still has room for a checkpoint.
 */
export class Journal {
  #current: MediumFile
  #spare: MediumFile
  #header: Header
  #end = FRAMES_AT
  #capacity = 0

  /** Only reads, unless the volume is new. `mayBeNew` is false when other files show that it is not. */
  constructor(first: MediumFile, second: MediumFile, mayBeNew: boolean) {
    const headers = [readHeader(first), readHeader(second)]
    const firstIsCurrent = (headers[0]?.generation ?? 0) >= (headers[1]?.generation ?? 0)
    this.#current = firstIsCurrent ? first : second
    this.#spare = firstIsCurrent ? second : first
    const header = headers[firstIsCurrent ? 0 : 1]
    this.#header = header ?? { generation: 1, salt: newSalt(), checkpointEnd: FRAMES_AT }
    if (header) return
    if (!mayBeNew || first.size > HEADER_SIZE || second.size > 0) damaged('no journal has a valid header')
    first.write(0, encodeHeader(this.#header))
    first.flush()
  }

  get checkpointBytes(): number {
    return this.#header.checkpointEnd - FRAMES_AT
  }

  get tailBytes(): number {
    return this.#end - this.#header.checkpointEnd
  }

  /** Yields every stored text. Only the frame that a crash interrupted may be unreadable. */
  *replay(): Generator<string> {
    const bytes = this.#current.read(0, new Uint8Array(this.#current.size))
    const { salt, checkpointEnd } = this.#header
    for (let frame; (frame = decodeFrame(bytes, this.#end, salt)); this.#end = frame.end) yield frame.text
    const flushed = Math.max(checkpointEnd, Number(decodeFrame(bytes, MARK_AT, salt)?.text ?? 0))
    if (this.#end < flushed) damaged(`the journal is unreadable at byte ${this.#end} of ${flushed}`)
  }

  /** Makes what was replayed durable: a killed browser leaves writes that are readable but not yet on disk. */
  resume(): void {
    this.#current.flush()
    if (readHeader(this.#spare)) this.#retireSpare()
    else this.#spare.flush()
    this.#measure()
  }

  /** Makes sure that a text of `bytes` can be appended without taking more of the disk. */
  reserve(bytes: number, step: number): void {
    const needed = this.#end + FRAME_OVERHEAD + bytes
    if (needed <= this.#capacity) return
    try {
      for (const file of [this.#current, this.#spare]) {
        // Zeros, since extending by truncation would leave a hole that holds no place on the disk.
        if (file.size < needed) file.write(file.size, new Uint8Array(needed + step - file.size))
      }
      // No append flushes the spare file.
      this.#spare.flush()
    } finally {
      this.#measure()
    }
  }

  /** The text is durable when this returns. */
  append(text: string): void {
    const { salt } = this.#header
    const frame = encodeFrame(text, salt)
    this.#current.write(this.#end, frame)
    this.#current.flush()
    this.#end += frame.length
    // The mark tells damage from a torn tail. It can only lag behind the truth, so it needs no flush.
    unlessFull(() => this.#current.write(MARK_AT, encodeFrame(String(this.#end), salt)))
  }

  /** Replaces everything with `texts`, and gives back the space beyond `room` more bytes. */
  checkpoint(texts: Iterable<string>, room: number): void {
    const next = this.#spare
    const salt = newSalt()
    let end = FRAMES_AT
    for (const text of texts) {
      const frame = encodeFrame(text, salt)
      next.write(end, frame)
      end += frame.length
    }
    next.flush()
    const header = { generation: this.#header.generation + 1, salt, checkpointEnd: end }
    try {
      next.write(0, encodeHeader(header))
      next.flush()
      this.#spare = this.#current
      this.#current = next
      this.#header = header
      this.#end = end
      this.#retireSpare()
    } catch (error) {
      // Not even ENOSPC can be retried here, since either file may now be the one that a restart reads.
      fail('EIO', `a checkpoint was interrupted (${messageOf(error)})`)
    }
    this.#current.shrinkTo(end + room)
    this.#spare.shrinkTo(end + room)
    this.#measure()
  }

  /** Were the old header kept, damage to the new one would silently bring back an old state. */
  #retireSpare(): void {
    this.#spare.write(0, new Uint8Array(HEADER_SIZE))
    this.#spare.flush()
  }

  #measure(): void {
    this.#capacity = Math.min(this.#current.size, this.#spare.size)
  }
}
