import type { SiteId, SiteSettings } from '../protocol/chat.ts'
import type { SiteState } from '../protocol/panel.ts'
import { SITE_IDS } from '../sites/index.ts'
import { save, type Records } from './records.ts'

const DEFAULTS: SiteSettings = { enabled: false, gapMs: 5000 }

/** Which chat sites the user has turned on. It fires `change` whenever `states` would differ. */
export class SiteGrants extends EventTarget {
  private readonly records: Records
  /** The sends that wait for the user's choice. */
  private readonly waiting = new Set<{ site: SiteId; resume(): void }>()

  constructor(records: Records) {
    super()
    this.records = records
  }

  async settings(site: SiteId): Promise<SiteSettings> {
    return (await this.records.get('sites', site)) ?? DEFAULTS
  }

  states(): Promise<SiteState[]> {
    return Promise.all(
      SITE_IDS.map(async (site) => ({
        site,
        ...(await this.settings(site)),
        requested: [...this.waiting].some((send) => send.site === site),
      })),
    )
  }

  async set(site: SiteId, settings: SiteSettings): Promise<void> {
    await save(this.records, 'sites', site, settings)
    for (const send of this.waiting) if (send.site === site) send.resume()
    this.changed()
  }

  /** If the site is off, shows the prompt in every panel and waits for the user's choice, or for `signal`. */
  async ask(site: SiteId, signal: AbortSignal): Promise<void> {
    if ((await this.settings(site)).enabled || signal.aborted) return
    await new Promise<void>((resolve) => {
      const send = {
        site,
        resume: () => {
          if (this.waiting.delete(send)) this.changed()
          resolve()
        },
      }
      signal.addEventListener('abort', send.resume)
      this.waiting.add(send)
      this.changed()
    })
  }

  private changed(): void {
    this.dispatchEvent(new Event('change'))
  }
}
