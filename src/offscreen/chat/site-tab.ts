import { browser, type Browser } from 'wxt/browser'
import { CHAT_PAGE_PORT, type PageView } from '../../protocol/chat-page.ts'
import type { ChatFault, SiteId } from '../../protocol/chat.ts'
import type { AgentTab, TabAnswer, TabRequest } from '../../protocol/tabs.ts'
import { SITES } from '../../sites/index.ts'
import type { Site } from '../../sites/site.ts'
import { obstacleIn } from './obstacle.ts'
import { PageLink } from './page-link.ts'
import { after, pause, WAITS } from './waits.ts'

/** A service worker that stops while it holds a request is started again by the next one. */
const SERVICE_WORKER_ATTEMPTS = 3

async function askServiceWorker(request: TabRequest): Promise<TabAnswer> {
  for (let attempt = 0; attempt < SERVICE_WORKER_ATTEMPTS; attempt++) {
    const answered = new AbortController()
    const answer = await Promise.race([
      browser.runtime.sendMessage<TabRequest, TabAnswer | undefined>(request).catch(() => undefined),
      pause(WAITS.serviceWorker, answered.signal),
    ])
    answered.abort()
    if (answer) return answer
  }
  return { fault: { kind: 'tab_lost', detail: "The extension's service worker did not answer." } }
}

/** The one tab that the agent opens on a site. No other tab of that site is ever listened to. */
export class SiteTab {
  readonly link = new PageLink()

  readonly #id: SiteId
  readonly #site: Site
  #tab?: AgentTab
  /** Settles once the tab's id is known. Its page can call before that. */
  #loading: Promise<unknown> = Promise.resolve()
  /** The page is as its load or a complete reply left it. After anything else its state is unknown, and it is loaded anew. */
  #isClean = false

  constructor(id: SiteId) {
    this.#id = id
    this.#site = SITES[id]
    browser.runtime.onConnect.addListener((port) => {
      if (port.name === CHAT_PAGE_PORT && port.sender?.origin === this.#site.origin) void this.#screen(port)
    })
  }

  /** Brings the tab to `path`, ready to be typed into. Gives up early, with no fault, when `signal` aborts. */
  async open(path: string, signal: AbortSignal): Promise<ChatFault | undefined> {
    const view = await this.#look()
    // Reloading might make the challenge go away, and that is for the user to do.
    if (view?.hasChallenge) return { kind: 'captcha' }
    if (this.#isClean && view?.path === path && view.hasComposer) return undefined
    this.#isClean = false
    this.link.detach()
    this.link.begin()
    const loading = this.#load(path)
    this.#loading = loading
    const fault = (await loading) ?? (await this.#awaitPage(path, signal))
    this.#isClean = !fault && !signal.aborted
    return fault
  }

  /** Notes where a send left the tab, and whether its reply was complete. */
  leftAt(path: string | undefined, isClean: boolean): void {
    if (this.#tab && path) this.#tab.path = path
    this.#isClean = isClean
  }

  async show(): Promise<void> {
    if (this.#tab) await askServiceWorker({ type: 'show-chat-tab', tabId: this.#tab.id })
  }

  async #screen(port: Browser.runtime.Port): Promise<void> {
    let isOpen = true
    port.onDisconnect.addListener(() => (isOpen = false))
    await this.#loading
    if (!isOpen) return
    const { tab, frameId } = port.sender!
    if (!this.#tab || tab?.id !== this.#tab.id || frameId !== 0) return port.disconnect()
    // A new document may still be loading its conversation.
    this.#isClean = false
    this.link.attach(port)
  }

  /** Undefined when there is no page, or it does not answer. */
  async #look(): Promise<PageView | undefined> {
    if (!this.link.isConnected) return undefined
    this.link.begin()
    this.link.post({ type: 'look' })
    for await (const event of this.link.events(after(WAITS.openPage))) {
      return event.type === 'view' ? event : undefined
    }
    return undefined
  }

  async #load(path: string): Promise<ChatFault | undefined> {
    const answer = await askServiceWorker({ type: 'load-chat-tab', site: this.#id, path, tab: this.#tab })
    if ('fault' in answer) return answer.fault
    this.#tab = { id: answer.tabId, path }
    return undefined
  }

  async #awaitPage(path: string, signal: AbortSignal): Promise<ChatFault | undefined> {
    const isNewChat = path === this.#site.paths.newChat
    const timeout = after(WAITS.load)
    const unloaded: ChatFault = {
      kind: 'tab_lost',
      detail: `${this.#site.origin} did not load, or its tab was closed.`,
    }
    let fault = unloaded
    for await (const event of this.link.events(() => (signal.aborted ? 0 : timeout()))) {
      const obstacle = obstacleIn(this.#site, event)
      if (obstacle) return obstacle
      // A redirect brings another document, so the wait goes on.
      if (event.type !== 'view') fault = unloaded
      else if (!event.hasComposer) fault = { kind: 'page_changed', detail: 'The page shows no composer.' }
      else if (isNewChat) return undefined
      else if (event.path !== path) return { kind: 'conversation_lost', detail: 'The site no longer has it.' }
      else if (event.hasMessages) return undefined
      else fault = { kind: 'conversation_lost', detail: 'Its page shows no messages.' }
    }
    return signal.aborted ? undefined : fault
  }
}
