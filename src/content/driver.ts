import { browser } from 'wxt/browser'
import { CHAT_PAGE_PORT, type PageCommand, type PageReport } from '../protocol/chat-page.ts'
import { SITES } from '../sites/index.ts'
import type { Site } from '../sites/site.ts'
import { Delivery } from './delivery.ts'
import { find, showsChallenge } from './dom.ts'
import { emit } from './signals.ts'

function look({ parts }: Site): PageReport {
  return {
    type: 'view',
    path: location.pathname,
    hasComposer: find(parts.composer) !== undefined,
    hasMessages: find(parts.message) !== undefined,
    hasChallenge: showsChallenge(parts.challenge),
  }
}

/**
 * Runs in every tab of a site and offers the page to the broker, which hangs up on all but the agent's tab.
 * Nothing of the page is read or changed before the broker's first command.
 */
export function offerPage(): void {
  const site = Object.values(SITES).find(({ origin }) => origin === location.origin)
  if (!site) return
  const port = browser.runtime.connect({ name: CHAT_PAGE_PORT })
  const disconnected = Promise.withResolvers<void>()
  let adopted = false
  let current: { id: string; delivery: Delivery } | undefined

  port.onMessage.addListener((command: PageCommand) => {
    const report = (report: PageReport): void => port.postMessage({ id: command.id, report })
    if (!adopted) {
      adopted = true
      emit('adopt', null)
      // Chrome does not freeze a page that holds a lock.
      void navigator.locks.request(CHAT_PAGE_PORT, { mode: 'shared' }, () => disconnected.promise)
    }
    if (document.hidden) emit('frame', null)
    if (command.type === 'look') report(look(site))
    if (command.type === 'stop' && current?.id === command.id) current.delivery.stop()
    if (command.type === 'send') {
      current?.delivery.dispose()
      current = { id: command.id, delivery: new Delivery(site, command, report) }
    }
  })
  port.onDisconnect.addListener(() => {
    // oxlint-disable-next-line no-unused-expressions -- unread, "no receiver" would be logged in the user's own tabs
    browser.runtime.lastError
    current?.delivery.dispose()
    disconnected.resolve()
  })
}
