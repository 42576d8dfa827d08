import type { SiteId } from '../../protocol/chat.ts'
import { save, type JournalRecord, type Records } from '../records.ts'

/** For a mute whose end the site does not give. */
const UNDATED_MUTE_SECONDS = 60 * 60
/** The date comes from the page, which must not be able to turn a site off for good. */
const LONGEST_MUTE_SECONDS = 30 * 24 * 60 * 60

/** A site's durable records. Reads and writes take effect in the order of the calls. */
export class Ledger {
  readonly #records: Records
  readonly #site: SiteId

  constructor(records: Records, site: SiteId) {
    this.#records = records
    this.#site = site
  }

  read(thread: string): Promise<JournalRecord | undefined> {
    return this.#records.get('journal', [this.#site, thread])
  }

  /**
   * Undefined removes the thread's record. Only `uncertain` waits for the disk: a power cut that loses a later
   * write leaves a record that is more cautious, and still true.
   */
  write(thread: string, record: JournalRecord | undefined): Promise<void> {
    const durability = record?.state === 'uncertain' ? 'strict' : 'relaxed'
    return save(this.#records, 'journal', [this.#site, thread], record, durability)
  }

  /** When the mute ends, in epoch seconds, while there is one. */
  async mutedUntil(): Promise<number | undefined> {
    const until = await this.#records.get('mutes', this.#site)
    return until !== undefined && until > Date.now() / 1000 ? until : undefined
  }

  async mute(until: number | undefined): Promise<void> {
    const now = Date.now() / 1000
    const end = Math.min(until ?? now + UNDATED_MUTE_SECONDS, now + LONGEST_MUTE_SECONDS)
    await save(this.#records, 'mutes', this.#site, end)
  }
}
