import { compact } from './compact.ts'
import type { Store } from './store.ts'

const COMMIT_DELAY_MS = 500

/** Decides when the store commits and compacts. */
export class Upkeep {
  readonly #store: Store
  #sync: Promise<void> | undefined
  #isScheduled = false
  #compaction: Generator<void> | undefined

  constructor(store: Store) {
    this.#store = store
    store.onChange = () => this.#schedule()
    // A crash may have left space to give back.
    this.#schedule()
  }

  /** Waits one turn of the event loop, so that the requests already queued share the commit. */
  sync(): Promise<void> {
    if (!this.#store.isDirty) return Promise.resolve()
    this.#sync ??= new Promise((resolve) => setTimeout(resolve)).then(() => {
      this.#sync = undefined
      this.#store.commit()
    })
    return this.#sync
  }

  #schedule(): void {
    if (this.#isScheduled) return
    this.#isScheduled = true
    setTimeout(() => {
      this.#isScheduled = false
      // A compaction under way commits too; looking again afterwards catches what was freed behind it.
      if (this.#compaction) return this.#schedule()
      this.#step((this.#compaction = compact(this.#store)))
    }, COMMIT_DELAY_MS)
  }

  #step(compaction: Generator<void>): void {
    try {
      if (!compaction.next().done) return void setTimeout(() => this.#step(compaction))
    } catch (error) {
      // Nobody is waiting for this. What is uncommitted stays so, and the next sync reports the failure.
      console.error(error)
    }
    this.#compaction = undefined
  }
}
