import { parentPort } from '../../protocol/frame.ts'
import type { HostGateway } from '../../protocol/host.ts'
import type { ClientServices } from '../../protocol/panel.ts'
import { connect } from '../../protocol/rpc.ts'
import { routeLinks } from './links.ts'
import { provideLocalStorage } from './local-storage.ts'
import { claimLoopback } from './loopback.ts'
import { routeToHost } from './transport.ts'

function load<Tag extends 'link' | 'script'>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): Promise<unknown> {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), properties, { onload, onerror }))
  })
}

/** Runs the published dsh client in the sandboxed frame. It loads while the host is still starting. */
export async function startClient(): Promise<void> {
  const panel = connect<ClientServices>(await parentPort())
  routeToHost(panel.openHost().then((port) => connect<HostGateway>(port)))
  routeLinks(panel)
  await provideLocalStorage(panel)

  const { styles, scripts, main } = DSH_CLIENT_PAGE
  await Promise.all([
    ...styles.map((href) => load('link', { rel: 'stylesheet', href })),
    ...scripts.map((src) => load('script', { src, async: false })),
  ])
  claimLoopback()
  await load('script', { src: main, type: 'module' })
}
