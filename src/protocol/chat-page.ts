/** The name of the runtime port that a site's content script opens to the broker. */
export const CHAT_PAGE_PORT = 'chat-page'

export interface Outgoing {
  text: string
  thinking: boolean
  /** The conversation to continue and the reply that it must end in, or null for a new one. */
  conversation: { path: string; lastReply: string } | null
}

/** From the broker to the page in the agent's tab. The page answers under the command's `id`. */
export type PageCommand =
  /** Answered by `view`. It is also the page's clock, since a hidden tab's own is throttled. */
  | { id: string; type: 'look' }
  | ({ id: string; type: 'send' } & Outgoing)
  /** Drops the send if its request has not left, and otherwise stops the reply. */
  | { id: string; type: 'stop' }

export interface PageView {
  type: 'view'
  path: string
  hasComposer: boolean
  hasMessages: boolean
  hasChallenge: boolean
}

/** The message has not left the page, and now never will. */
export interface Unsent {
  type: 'unsent'
  kind: 'page_changed' | 'conversation_lost' | 'too_long'
  detail: string
}

/** From the page to the broker, as `{ id, report }`. */
export type PageReport =
  | PageView
  | Unsent
  /** The page's request left for the conversation at `path`. It comes again if the page retries. */
  | { type: 'requested'; path: string }
  | { type: 'data'; text: string }
  /** The response is over. `status` is 0 when the network failed or the page aborted it. */
  | { type: 'closed'; status: number }
