import { browser } from '@wxt-dev/browser'
import { messageOf } from '../protocol/errors.ts'
import { OFFSCREEN_PAGE } from '../protocol/panel.ts'

declare const self: ServiceWorkerGlobalScope

async function findBroker(): Promise<Client | undefined> {
  const pages = await self.clients.matchAll({ includeUncontrolled: true })
  return pages.find((page) => page.url === location.origin + OFFSCREEN_PAGE)
}

/** The offscreen page, loaded. The lock keeps a second panel from finding it while it is still loading. */
function ensureBroker(): Promise<Client> {
  return navigator.locks.request('broker-start', async () => {
    const running = await findBroker()
    if (running) return running
    await browser.offscreen.createDocument({
      url: OFFSCREEN_PAGE,
      reasons: ['WORKERS', 'IFRAME_SCRIPTING'],
      justification: 'Runs the agent, its files and its Linux machine, also while the side panel is closed.',
    })
    const started = await findBroker()
    if (!started) throw new Error('The background page closed as it started.')
    return started
  })
}

/**
 * Opens the side panel from the toolbar, and passes each panel's port to the broker. Only the extension's own
 * pages can post here. From then on the two talk directly, so this worker may stop.
 */
export function servePanels(): void {
  void browser.sidePanel.setPanelBehavior({ openPanelOnActionClick: true })
  self.addEventListener('message', (event) => {
    const [port, outcome] = event.ports
    if (!port || !outcome) return
    event.waitUntil(
      ensureBroker()
        .then((broker) => broker.postMessage(event.data, [port]))
        .then(
          () => outcome.postMessage(null),
          (error: unknown) => outcome.postMessage(messageOf(error)),
        ),
    )
  })
}
