import { CodedError } from '../protocol/errors.ts'
import { spans } from './blocks.ts'
import type { Disk } from './engine.ts'

/** The part of OPFS's `FileSystemSyncAccessHandle` that the disk needs. */
export interface DiskFile {
  read(into: Uint8Array, options: { at: number }): number
  write(data: Uint8Array, options: { at: number }): number
  truncate(size: number): void
  flush(): void
}

export const LAYER_DISK_BYTES = 8 * 2 ** 30
export const CLUSTER_BYTES = 64 << 10

const MAGIC = 0x4c_48_53_44
const VERSION = 1
const HEADER_BYTES = 8
const TABLE_START = CLUSTER_BYTES
const TABLE_ENTRIES = LAYER_DISK_BYTES / CLUSTER_BYTES
const FIRST_DATA_CLUSTER = 1 + (TABLE_ENTRIES * 4) / CLUSTER_BYTES

function words(...values: number[]): Uint8Array {
  return new Uint8Array(Uint32Array.from(values).buffer)
}

function readWords(file: DiskFile, at: number, count: number): Uint32Array {
  const values = new Uint32Array(count)
  file.read(new Uint8Array(values.buffer), { at })
  return values
}

function writeAll(file: DiskFile, data: Uint8Array, at: number): void {
  if (file.write(data, { at }) !== data.length) throw new CodedError('ENOSPC', 'browser storage is full')
}

/** Whether the file has yet to be made a disk. */
export function isBlank(file: DiskFile): boolean {
  return readWords(file, 0, 2).every((word) => word === 0)
}

/** Makes the file a disk: a copy of the file of another disk, or else all zeros. */
export function format(file: DiskFile, template: Uint8Array = new Uint8Array()): void {
  file.truncate(0)
  writeAll(file, template.subarray(HEADER_BYTES), HEADER_BYTES)
  // The header goes last, so that an interrupted copy still counts as blank.
  file.flush()
  writeAll(file, words(MAGIC, VERSION), 0)
  file.flush()
}

/**
 * The disk that holds the writable layers. The browser's quota counts a file's holes, so the file has none: after
 * the header, a table gives the place of each cluster that was ever written, and those follow in that order.
 */
export class LayerDisk implements Disk {
  readonly size = LAYER_DISK_BYTES
  readonly #file: DiskFile
  readonly #places: Uint32Array
  #nextPlace: number
  #dirty = false

  constructor(file: DiskFile) {
    const [magic, version] = readWords(file, 0, 2)
    if (magic !== MAGIC) throw new CodedError('EIO', "The machine's disk is damaged. It was left as it is.")
    if (version !== VERSION) {
      throw new CodedError(
        'ENOTSUP',
        `The machine's disk has format ${version}, from a later version of the extension. It was left as it is: update the extension.`,
      )
    }
    this.#file = file
    this.#places = readWords(file, TABLE_START, TABLE_ENTRIES)
    this.#nextPlace = this.#places.reduce((next, place) => Math.max(next, place + 1), FIRST_DATA_CLUSTER)
    // A crash can leave a cluster that the table does not name. The next new one must read as zeros.
    file.truncate(this.#nextPlace * CLUSTER_BYTES)
  }

  read(offset: number, length: number): Uint8Array {
    const data = new Uint8Array(length)
    for (const span of spans(offset, length, CLUSTER_BYTES)) {
      const place = this.#places[span.block]
      const part = data.subarray(span.inRange, span.inRange + span.length)
      if (place) this.#file.read(part, { at: place * CLUSTER_BYTES + span.inBlock })
    }
    return data
  }

  write(offset: number, data: Uint8Array): void {
    this.#dirty = true
    for (const span of spans(offset, data.length, CLUSTER_BYTES)) {
      const place = this.#places[span.block] || this.#nextPlace++
      const part = data.subarray(span.inRange, span.inRange + span.length)
      writeAll(this.#file, part, place * CLUSTER_BYTES + span.inBlock)
      if (this.#places[span.block]) continue
      writeAll(this.#file, words(place), TABLE_START + span.block * 4)
      this.#places[span.block] = place
    }
  }

  flush(): void {
    if (this.#dirty) this.#file.flush()
    this.#dirty = false
  }
}
