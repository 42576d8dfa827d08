import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium, type BrowserContext } from 'playwright-core'
import { findBrowser } from '../../scripts/browser.ts'
import { until } from './until.ts'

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

/** Ends the browser and its renderers with no chance to save anything. */
export async function killChromium(context: BrowserContext): Promise<void> {
  const session = await context.browser()!.newBrowserCDPSession()
  const { processInfo } = await session.send('SystemInfo.getProcessInfo')
  const closed = new Promise((resolve) => context.once('close', resolve))
  // Playwright makes the browser the leader of a new process group.
  process.kill(-processInfo.find(({ type }) => type === 'browser')!.id, 'SIGKILL')
  await closed
}

/** The host and port of a browser that was started with `--remote-debugging-port=0`. */
export async function devToolsAddress(profile: string): Promise<string> {
  const file = join(profile, 'DevToolsActivePort')
  const [, port] = await until(
    'DevTools',
    () => existsSync(file) && /^(\d+)\n/.exec(readFileSync(file, 'utf8')),
  )
  return `127.0.0.1:${port}`
}
