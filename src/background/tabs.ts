import { browser, type Browser } from 'wxt/browser'
import { messageOf } from '../protocol/errors.ts'
import type { AgentTab, TabAnswer, TabRequest } from '../protocol/tabs.ts'
import { SITES } from '../sites/index.ts'
import type { Site } from '../sites/site.ts'

/** Registrations can be gone after a restart or an update, so they are checked before each load. */
async function registerScripts(site: Site): Promise<void> {
  const common = { matches: [site.matches], runAt: 'document_start' as const }
  const scripts: Browser.scripting.RegisteredContentScript[] = [
    { ...common, id: `${site.name}-hooks`, js: ['chat-hooks.js'], world: 'MAIN' },
    { ...common, id: `${site.name}-driver`, js: ['chat-driver.js'] },
  ]
  const registered = await browser.scripting.getRegisteredContentScripts()
  const missing = scripts.filter((script) => !registered.some(({ id }) => id === script.id))
  if (missing.length > 0) await browser.scripting.registerContentScripts(missing)
}

/** A tab that the user took to another site, or to another conversation, has become theirs. */
async function isStillOurs(site: Site, { id, path }: AgentTab): Promise<boolean> {
  const tabs = await browser.tabs.query({ url: site.matches })
  const url = tabs.find((tab) => tab.id === id)?.url
  if (!url) return false
  const { pathname } = new URL(url)
  return pathname === path || !site.paths.conversation.test(pathname)
}

async function load(site: Site, path: string, tab?: AgentTab): Promise<TabAnswer> {
  if (!(await browser.permissions.contains({ origins: [site.matches] }))) {
    return { fault: { kind: 'site_off', detail: `The extension has no access to ${site.origin}.` } }
  }
  await registerScripts(site)
  const url = site.origin + path
  if (tab && (await isStillOurs(site, tab))) {
    await browser.tabs.update(tab.id, { url })
    return { tabId: tab.id }
  }
  const tabId = (await browser.tabs.create({ url, active: false })).id!
  await browser.tabs.update(tabId, { autoDiscardable: false })
  return { tabId }
}

async function show(tabId: number): Promise<TabAnswer> {
  const tab = await browser.tabs.update(tabId, { active: true })
  await browser.windows.update(tab!.windowId, { focused: true })
  return { tabId }
}

function act(request: TabRequest): Promise<TabAnswer> | undefined {
  if (request.type === 'load-chat-tab') return load(SITES[request.site], request.path, request.tab)
  if (request.type === 'show-chat-tab') return show(request.tabId)
  return undefined
}

/** Opens and shows chat tabs for the broker, which has no tabs API. Call it as the service worker starts. */
export function serveTabs(): void {
  browser.runtime.onMessage.addListener((request: TabRequest, sender, respond) => {
    // A content script has its page's origin.
    const answer = sender.origin === location.origin ? act(request) : undefined
    if (!answer) return undefined
    answer.then(respond, (error: unknown) =>
      respond({ fault: { kind: 'tab_lost', detail: messageOf(error) } }),
    )
    return true
  })
}
