import type { ByteString } from '../names.ts'

export interface Entry<Target> {
  readonly name: ByteString
  /** Rises with each new name and never changes, so a listing can resume after it whatever was removed. */
  readonly cookie: number
  readonly target: Target
}

/** A directory's names, with constant-time changes and listings that resume in logarithmic time. */
export class Entries<Target> {
  readonly #byName = new Map<ByteString, Entry<Target>>()
  /** In cookie order. Removed entries stay until they are the majority. */
  #ordered: Entry<Target>[] = []
  #lastCookie = 0

  get size(): number {
    return this.#byName.size
  }

  get(name: ByteString): Target | undefined {
    return this.#byName.get(name)?.target
  }

  /** A name that is replaced keeps its place, so a listing in progress shows it once. */
  set(name: ByteString, target: Target): void {
    const previous = this.#byName.get(name)
    const entry = { name, target, cookie: previous?.cookie ?? ++this.#lastCookie }
    this.#byName.set(name, entry)
    this.#ordered[previous ? this.#indexAfter(previous.cookie - 1) : this.#ordered.length] = entry
  }

  delete(name: ByteString): void {
    this.#byName.delete(name)
    if (this.#ordered.length > 2 * this.#byName.size) this.#ordered = [...this.#byName.values()]
  }

  /** The directory must not change while the iterator is in use. */
  *after(cookie: number): Generator<Entry<Target>> {
    for (let index = this.#indexAfter(cookie); index < this.#ordered.length; index++) {
      const entry = this.#ordered[index]!
      if (this.#byName.get(entry.name) === entry) yield entry
    }
  }

  /** Every entry. The directory may change meanwhile. */
  all(): MapIterator<Entry<Target>> {
    return this.#byName.values()
  }

  #indexAfter(cookie: number): number {
    let low = 0
    let high = this.#ordered.length
    while (low < high) {
      const middle = (low + high) >>> 1
      if (this.#ordered[middle]!.cookie > cookie) high = middle
      else low = middle + 1
    }
    return low
  }
}
