import type { V86Image } from 'v86'
import type { Disk } from '../engine.ts'
import type { IdeDrive } from './internals.ts'

const ATA_FLUSH_COMMANDS = [0xe7, 0xea]

/** A disk in the shape that v86 takes. It adds nothing to a snapshot. v86 refuses to save a plain object. */
class Drive {
  readonly byteLength: number
  onload = (): void => {}
  readonly #disk: Disk
  readonly #onError: (cause: unknown) => void

  constructor(disk: Disk, onError: (cause: unknown) => void) {
    this.byteLength = disk.size
    this.#disk = disk
    this.#onError = onError
  }

  load(): void {
    this.onload()
  }

  get(offset: number, length: number, done: (data: Uint8Array) => void): void {
    const data = this.#disk.read(offset, length)
    if (data instanceof Promise) data.then(done).catch(this.#onError)
    else done(data)
  }

  set(offset: number, data: Uint8Array, done: () => void): void {
    this.#disk.write(offset, data)
    done()
  }

  flush(): void {
    this.#disk.flush()
  }

  /** v86 guesses a geometry from the partition table, which our disks do not have. */
  get_and_cache(_offset: number, length: number, done: (data: Uint8Array) => void): void {
    done(new Uint8Array(length))
  }

  get_from_cache(): void {}

  get_state(): never[] {
    return []
  }

  set_state(): void {}
}

export function drive(disk: Disk, onError: (cause: unknown) => void): V86Image {
  return new Drive(disk, onError) as unknown as V86Image
}

let execute: IdeDrive['ata_command'] | undefined

/** v86 acknowledges a flush without telling the disk. Its drives are sealed, so this changes their class. */
export function forwardFlushes(anyDrive: IdeDrive): void {
  const prototype = Object.getPrototypeOf(anyDrive) as IdeDrive
  const original = (execute ??= prototype.ata_command)
  prototype.ata_command = function (command) {
    if (ATA_FLUSH_COMMANDS.includes(command) && this.buffer instanceof Drive) this.buffer.flush()
    original.call(this, command)
  }
}
