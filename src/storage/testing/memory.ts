import { openStorage, type Storage } from '../storage.ts'
import { FILE_NAMES, type Handle, type Medium } from '../store/medium.ts'

/** Bytes that grow and shrink like a file's. */
class Image {
  size = 0
  #bytes = new Uint8Array(0)

  get bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.size)
  }

  resize(size: number): void {
    if (size > this.#bytes.length) {
      const grown = new Uint8Array(Math.max(size, 2 * this.#bytes.length))
      grown.set(this.bytes)
      this.#bytes = grown
    }
    this.#bytes.fill(0, size, this.size)
    this.size = size
  }

  apply({ at, bytes }: Edit): void {
    if (!bytes) return this.resize(at)
    this.resize(Math.max(this.size, at + bytes.length))
    this.#bytes.set(bytes, at)
  }
}

/** A write, or without `bytes` a truncation. */
interface Edit {
  at: number
  bytes?: Uint8Array
}

class MemoryHandle implements Handle {
  readonly visible = new Image()
  readonly durable = new Image()
  unflushed: Edit[] = []
  readonly #disk: MemoryDisk

  constructor(disk: MemoryDisk) {
    this.#disk = disk
  }

  getSize(): number {
    return this.visible.size
  }

  read(into: Uint8Array, { at }: { at: number }): number {
    const found = this.visible.bytes.subarray(at, at + into.length)
    into.set(found)
    return found.length
  }

  write(bytes: Uint8Array, { at }: { at: number }): number {
    this.#disk.beforeCall('write')
    const room = this.visible.size + Math.max(0, this.#disk.quota - this.#disk.used) - at
    if (room <= 0) throw new DOMException('The disk is full', 'QuotaExceededError')
    const written = new Uint8Array(bytes.subarray(0, room))
    this.edit({ at, bytes: written })
    return written.length
  }

  truncate(size: number): void {
    this.#disk.beforeCall('truncate')
    this.edit({ at: size })
  }

  flush(): void {
    this.#disk.beforeCall('flush')
    for (const edit of this.unflushed.splice(0)) this.durable.apply(edit)
  }

  edit(edit: Edit): void {
    this.visible.apply(edit)
    this.unflushed.push(edit)
  }
}

/** A medium in memory that can fill up, fail and lose power. */
export class MemoryDisk {
  readonly medium = Object.fromEntries(FILE_NAMES.map((name) => [name, new MemoryHandle(this)])) as Record<
    keyof Medium,
    MemoryHandle
  >
  /** A write past this many bytes in all is cut short, or refused. */
  quota = Infinity
  /** Runs before each call that changes the medium, and may throw in its place. */
  beforeCall: (call: 'write' | 'truncate' | 'flush') => void = () => {}

  get used(): number {
    return FILE_NAMES.reduce((sum, name) => sum + this.medium[name].getSize(), 0)
  }

  /**
   * What a power cut now would leave. `random`, in [0, 1), decides for each unflushed edit whether it is lost,
   * kept, cut to a part, or garbled. By default all are lost.
   */
  afterPowerCut(random: () => number = () => 0): MemoryDisk {
    const disk = new MemoryDisk()
    const below = (limit: number): number => Math.floor(random() * limit)
    for (const name of FILE_NAMES) {
      const handle = disk.medium[name]
      handle.edit({ at: 0, bytes: this.medium[name].durable.bytes })
      for (const { at, bytes } of this.medium[name].unflushed) {
        const fate = random()
        if (fate < 0.3) continue
        if (fate < 0.7 || !bytes) {
          handle.edit({ at, bytes })
          continue
        }
        const start = below(2) * below(bytes.length)
        const part = bytes.slice(start, start + below(bytes.length - start + 1))
        handle.edit({ at: at + start, bytes: fate < 0.9 ? part : part.fill(below(256)) })
      }
      handle.flush()
    }
    return disk
  }
}

/** `Files` and `WorkspaceExport` for a test in Node. Close the port that `mount` gives, or Node stays up. */
export function memoryStorage(disk = new MemoryDisk()): Storage {
  return openStorage(disk.medium)
}
