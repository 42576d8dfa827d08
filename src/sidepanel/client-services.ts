import { browser } from 'wxt/browser'
import type { ClientServices } from '../protocol/panel.ts'

/** Keeps the client's keys apart from any of the trusted page's own. */
const PREFIX = 'client:'

/** What the sandbox takes away from the client, done for it by the trusted page. */
export function clientServices(openHost: ClientServices['openHost']): ClientServices {
  return {
    openHost,
    async storedItems() {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))
      return Object.fromEntries(keys.map((key) => [key.slice(PREFIX.length), localStorage.getItem(key)!]))
    },
    async storeItem(key, value) {
      if (value === null) localStorage.removeItem(PREFIX + key)
      else localStorage.setItem(PREFIX + key, value)
    },
    async download(name, content) {
      const href = URL.createObjectURL(content)
      Object.assign(document.createElement('a'), { href, download: name }).click()
      URL.revokeObjectURL(href)
    },
    async openLink(address) {
      const url = new URL(address)
      // Only for a click: an address that opened by itself could carry the user's data out.
      if (/^https?:$/.test(url.protocol) && navigator.userActivation.isActive) {
        await browser.tabs.create({ url: url.href })
      }
    },
  }
}
