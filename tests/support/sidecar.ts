import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { BrowserContext, CDPSession, Page } from 'playwright-core'
import { EXTENSION_ID } from '../../extension/identity.ts'
import { EXTENSION } from '../../scripts/paths.ts'
import { killChromium, launchChromium, type StandIn } from './chromium.ts'
import { Panel } from './panel.ts'
import { until } from './until.ts'

export const EXTENSION_ORIGIN = `chrome-extension://${EXTENSION_ID}`

// Makes Playwright list side panels and the offscreen page among a context's pages.
process.env.PW_CHROMIUM_ATTACH_TO_OTHER = '1'

/**
 * A fresh profile in which the browser's own permission bubble, which nothing can click, is answered with yes.
 * The extension still holds no site until its prompt asks for one.
 */
export function createProfile(sites: StandIn[]): string {
  const profile = mkdtempSync(join(tmpdir(), 'sidecar-profile-'))
  const granted = { explicit_host: sites.map(({ host }) => `https://${host}/*`) }
  mkdirSync(join(profile, 'Default'))
  writeFileSync(
    join(profile, 'Default/Preferences'),
    JSON.stringify({
      extensions: { settings: { [EXTENSION_ID]: { runtime_granted_permissions: granted } } },
    }),
  )
  return profile
}

/** Chromium with the built extension, in a profile of its own. */
export class Sidecar {
  context!: BrowserContext
  readonly profile: string
  private cdp!: CDPSession
  private readonly sites: StandIn[]
  private readonly headless: boolean

  private constructor(sites: StandIn[], headless: boolean) {
    this.sites = sites
    this.headless = headless
    this.profile = createProfile(sites)
  }

  static async launch(sites: StandIn[], { headless = true } = {}): Promise<Sidecar> {
    const sidecar = new Sidecar(sites, headless)
    await sidecar.start()
    return sidecar
  }

  /** Clicks the toolbar icon while `tab` is in front, and waits until a task can be typed. */
  async openPanel(tab?: Page): Promise<Panel> {
    const panel = new Panel(await this.clickToolbarIcon(tab))
    await panel.ready()
    return panel
  }

  async clickToolbarIcon(
    tab = this.context.pages().find((page) => page.url() === 'about:blank')!,
  ): Promise<Page> {
    const before = new Set(this.context.pages())
    await tab.bringToFront()
    const { targetInfos } = await this.cdp.send('Target.getTargets', { filter: [{ type: 'tab' }] })
    const { targetId } = targetInfos.find(({ url }) => url === tab.url())!
    await this.cdp.send('Extensions.triggerAction', { id: EXTENSION_ID, targetId })
    return until('the side panel to open', () =>
      this.context
        .pages()
        .find((page) => !before.has(page) && page.url() === `${EXTENSION_ORIGIN}/sidepanel.html`),
    )
  }

  /** A tab at the extension's origin that runs none of its code, from which to call the extension APIs. */
  async extensionTab(): Promise<Page> {
    const page = await this.context.newPage()
    await page.goto(`${EXTENSION_ORIGIN}/manifest.json`)
    return page
  }

  async stopServiceWorker(): Promise<void> {
    const session = await this.context.newCDPSession(this.context.pages()[0]!)
    await session.send('ServiceWorker.enable')
    await session.send('ServiceWorker.stopAllWorkers')
    await session.detach()
  }

  /** Starts the browser again on the same profile, after quitting it or after killing its processes. */
  async restart(how: 'quit' | 'kill' = 'quit'): Promise<void> {
    if (how === 'kill') await killChromium(this.context)
    await this.context.close()
    await this.start()
  }

  async close(): Promise<void> {
    await this.context.close()
    rmSync(this.profile, { recursive: true, force: true, maxRetries: 5 })
  }

  private async start(): Promise<void> {
    const { profile, sites, headless } = this
    this.context = await launchChromium({ profile, sites, headless, extension: EXTENSION })
    this.context.setDefaultTimeout(60_000)
    this.cdp = await this.context.browser()!.newBrowserCDPSession()
    const worker = await until('the service worker', () => this.context.serviceWorkers()[0])
    await until('the toolbar icon to be set up', () =>
      worker.evaluate(
        'globalThis.chrome?.sidePanel?.getPanelBehavior().then((set) => set.openPanelOnActionClick)',
      ),
    )
  }
}
