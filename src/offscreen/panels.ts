import type { Host } from '../protocol/host.ts'
import { whenReleased } from '../protocol/locks.ts'
import type { Broker, Panel } from '../protocol/panel.ts'
import { connect } from '../protocol/rpc.ts'
import type { SiteGrants } from './site-grants.ts'

/** Both reject, with the cause, when the extension cannot start. */
export interface Services {
  grants: Promise<SiteGrants>
  host: Promise<Host>
}

/** Serves one side panel until it closes. `id` names the Web Lock that the panel holds. */
export async function servePanel(id: string, port: MessagePort, services: Services): Promise<void> {
  const broker: Broker = {
    openHost: async () => (await services.host).attach(id),
    setSite: async (site, settings) => (await services.grants).set(site, settings),
  }
  const panel = connect<Panel>(port, broker)
  const grants = await services.grants
  const show = (): void => void grants.states().then((sites) => panel.showSites(sites))
  grants.addEventListener('change', show)
  show()

  await whenReleased(id)
  grants.removeEventListener('change', show)
  port.close()
  await (await services.host).detach(id)
}
