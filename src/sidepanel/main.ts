import type { SiteId } from '../protocol/chat.ts'
import { messageOf } from '../protocol/errors.ts'
import { connectFrame } from '../protocol/frame.ts'
import type { Broker } from '../protocol/panel.ts'
import { connectBroker } from './broker.ts'
import { clientServices } from './client-services.ts'
import { SiteControl } from './site-control.ts'

/** Starts the trusted page: the sites' grant prompts, around dsh's client in its sandboxed frame. */
export function startPanel(): void {
  const status = document.querySelector<HTMLElement>('#status')!
  const controls = new Map<SiteId, SiteControl>()

  const broker: Promise<Broker> = connectBroker({
    async showSites(sites) {
      for (const state of sites) {
        if (!controls.has(state.site)) {
          const control = new SiteControl(document.querySelector('template')!, state, broker)
          document.querySelector('header')!.append(control.element)
          controls.set(state.site, control)
        }
        controls.get(state.site)!.show(state)
      }
    },
  })

  const host = broker.then((connected) => connected.openHost())
  host.then(
    () => status.remove(),
    (error: unknown) => {
      status.textContent = `DSH Sidecar could not start. ${messageOf(error)}`
      frame.remove()
    },
  )

  const frame = Object.assign(document.createElement('iframe'), {
    src: '/client.html',
    title: 'Agent',
    allow: 'clipboard-write *',
  })
  connectFrame(
    frame,
    clientServices(() => host),
  )
  // A second load is an error page: the frame tried to navigate, and the CSP stopped it.
  frame.addEventListener('load', () => frame.addEventListener('load', () => location.reload()), {
    once: true,
  })
  document.querySelector('main')!.append(frame)
}
