import { messageOf } from '../../protocol/errors.ts'
import { fail } from '../errno.ts'

/** The part of an OPFS sync access handle that the store uses. A crash may lose or tear unflushed writes. */
export interface Handle {
  getSize(): number
  read(into: Uint8Array, options: { at: number }): number
  write(bytes: Uint8Array, options: { at: number }): number
  truncate(size: number): void
  flush(): void
}

export const FILE_NAMES = ['journal-0', 'journal-1', 'blocks'] as const

export type Medium = Record<(typeof FILE_NAMES)[number], Handle>

export function damaged(cause: string): never {
  fail('EIO', `the stored files are damaged, and have been left as they are: ${cause}`)
}

/** A file of the medium whose reads and writes are whole, or fail with an errno. */
export class MediumFile {
  readonly #handle: Handle

  constructor(handle: Handle) {
    this.#handle = handle
  }

  get size(): number {
    return this.#handle.getSize()
  }

  read(at: number, into: Uint8Array): Uint8Array {
    if (attempt(() => this.#handle.read(into, { at })) !== into.length) damaged('a file ends early')
    return into
  }

  write(at: number, bytes: Uint8Array): void {
    if (attempt(() => this.#handle.write(bytes, { at })) !== bytes.length) fail('ENOSPC')
  }

  shrinkTo(size: number): void {
    if (this.size > size) attempt(() => this.#handle.truncate(size))
  }

  /** Any failure is `EIO`: the system may have dropped the writes, so that a second try would prove nothing. */
  flush(): void {
    try {
      this.#handle.flush()
    } catch (error) {
      fail('EIO', `the browser could not flush its storage: ${messageOf(error)}`)
    }
  }
}

function attempt<Result>(call: () => Result): Result {
  try {
    return call()
  } catch (error) {
    if (error instanceof DOMException && error.name === 'QuotaExceededError') fail('ENOSPC')
    fail('EIO', `the browser's storage failed: ${messageOf(error)}`)
  }
}
