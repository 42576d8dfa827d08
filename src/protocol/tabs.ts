import type { ChatFault, SiteId } from './chat.ts'

/** From the broker to the service worker, which remembers nothing between requests. */
export type TabRequest =
  /** Loads a page of the site in the background: in `tab` while that is still the agent's, else in a new one. */
  | { type: 'load-chat-tab'; site: SiteId; path: string; tab?: AgentTab }
  | { type: 'show-chat-tab'; tabId: number }

export interface AgentTab {
  id: number
  /** Where the agent left it. */
  path: string
}

export type TabAnswer = { tabId: number } | { fault: ChatFault }
