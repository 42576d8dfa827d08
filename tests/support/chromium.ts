import { chromium } from 'playwright-core'
import { findBrowser } from '../../scripts/browser.ts'

/** A stand-in site on loopback, which the browser reaches under the real site's name. */
export interface StandIn {
  host: string
  port: number
  /** The hash of its certificate's public key. */
  spki: string
}

export interface LaunchOptions {
  profile: string
  /** The folder of an unpacked extension to load. */
  extension?: string
  sites?: StandIn[]
  headless?: boolean
}

/** Every name but the stand-ins' fails to resolve, so nothing leaves loopback. */
export function chromiumFlags({ extension, sites = [] }: Pick<LaunchOptions, 'extension' | 'sites'>) {
  const rules = sites.map(({ host, port }) => `MAP ${host} 127.0.0.1:${port}`)
  return [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--no-first-run',
    '--no-proxy-server',
    `--host-resolver-rules=${[...rules, 'MAP * ~NOTFOUND', 'EXCLUDE 127.0.0.1'].join(', ')}`,
    ...(sites.length
      ? [`--ignore-certificate-errors-spki-list=${sites.map((site) => site.spki).join()}`]
      : []),
    ...(extension ? [`--disable-extensions-except=${extension}`, `--load-extension=${extension}`] : []),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ]
}

/** Chromium under Playwright. Playwright makes every tab behave as if it were visible. */
export async function launchChromium(options: LaunchOptions) {
  return chromium.launchPersistentContext(options.profile, {
    executablePath: findBrowser(),
    headless: options.headless ?? true,
    viewport: null,
    locale: 'en-US',
    args: chromiumFlags(options),
  })
}
