import type { ServerResponse } from 'node:http'

/** Writes a response in pieces of arbitrary length, which split frames and characters alike. */
export class Wire {
  readonly #response: ServerResponse
  #seed: number

  constructor(response: ServerResponse, seed: number) {
    this.#response = response
    this.#seed = seed
  }

  /** A repeatable whole number from 1 to `most`. */
  upTo(most: number): number {
    this.#seed = (Math.imul(this.#seed, 1_664_525) + 1_013_904_223) >>> 0
    return 1 + Math.floor((this.#seed / 2 ** 32) * most)
  }

  async write(text: string): Promise<void> {
    const bytes = Buffer.from(text)
    // A long text goes in longer pieces, so that it takes no more writes than a short one.
    const longest = Math.max(96, bytes.length >> 4)
    for (let start = 0; start < bytes.length && !this.#response.destroyed;) {
      const piece = bytes.subarray(start, (start += this.upTo(longest)))
      await new Promise((flushed) => this.#response.write(piece, flushed))
    }
  }
}
