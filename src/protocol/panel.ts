import type { SiteId, SiteSettings } from './chat.ts'

/** The broker holds this Web Lock while it lives, and a panel holds one named by its id. */
export const BROKER_LOCK = 'broker'

export const OFFSCREEN_PAGE = '/offscreen.html'

export const MAX_GAP_MS = 600_000

export interface SiteState extends SiteSettings {
  site: SiteId
  /** A turn is waiting for the user to turn the site on. */
  requested: boolean
}

/** What the broker offers a trusted panel page. The sandboxes never get this port. */
export interface Broker {
  /** A port that offers `HostGateway`, once dsh is running. Rejects with the cause when it cannot start. */
  openHost(): Promise<MessagePort>
  /** Stores the user's choice, which also answers any turn that waits for it. */
  setSite(site: SiteId, settings: SiteSettings): Promise<void>
}

/** What a panel page offers the broker. */
export interface Panel {
  /** Called when the panel connects, and after every change. */
  showSites(sites: SiteState[]): Promise<void>
}

/** What a panel page offers its sandboxed client frame. */
export interface ClientServices {
  openHost(): Promise<MessagePort>
  /** The client's `localStorage`, which its opaque origin lacks. */
  storedItems(): Promise<Record<string, string>>
  storeItem(key: string, value: string | null): Promise<void>
  download(name: string, content: Blob): Promise<void>
  openLink(url: string): Promise<void>
}
