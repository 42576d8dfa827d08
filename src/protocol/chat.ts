export type SiteId = 'deepseek'

/** What the user chose for a site, in the trusted page. */
export interface SiteSettings {
  /** The user has accepted the site's notice and turned it on. */
  enabled: boolean
  /** The least time from the end of one reply to the next send. */
  gapMs: number
}

export type ChatFaultKind =
  /** The user has not turned the site on. */
  | 'site_off'
  | 'logged_out'
  | 'muted'
  | 'captcha'
  | 'rate_limit'
  /** The message is longer than the site takes. */
  | 'too_long'
  /** The conversation takes no more messages. */
  | 'chat_full'
  /** The conversation no longer exists, or holds messages that we did not send. */
  | 'conversation_lost'
  | 'content_filter'
  /** The reply stopped before the site said that it was complete. */
  | 'cut'
  | 'silence'
  /** The page lacks a part that we drive, or did not act on it. */
  | 'page_changed'
  /** The tab could not be opened, or went away. */
  | 'tab_lost'
  /** Any other refusal or failure that the site reported. */
  | 'site_error'

export interface ChatFault {
  kind: ChatFaultKind
  /** The site's own code for it. */
  code?: string
  /** When a mute ends, in epoch seconds. */
  until?: number
  /** Plain text that names the cause. It may come from the page. */
  detail?: string
}

/** What a site's stream decodes to. `end` comes once, last. */
export type ReplyEvent =
  | { type: 'thinking' | 'answer'; text: string }
  /** The site withdrew or rewrote what it had streamed: these two replace everything so far. */
  | { type: 'replace'; thinking: string; answer: string }
  /** `conversationTokens` is the running total of the whole conversation, where the site reports one. */
  | { type: 'end'; fault?: ChatFault; conversationTokens?: number }

export interface ChatRequest {
  site: SiteId
  /** Whose conversation this is: a dsh session's id. The journal keeps one entry for each. */
  thread: string
  /** Continue the thread's conversation, or leave it for a new one. */
  conversation: 'continue' | 'new'
  text: string
  thinking: boolean
  /** The caller's own note of what the conversation holds once this message is in it. */
  cursor: string
}

/**
 * A thread's last send. It is stored before the send is made, and the previous entry is put back when the
 * message is known not to have entered the conversation.
 */
export interface JournalEntry {
  cursor: string
  /** `uncertain`: it may or may not have arrived. `delivered`: it arrived. `answered`: its reply is complete. */
  state: 'uncertain' | 'delivered' | 'answered'
}

/** The chat sites, as the broker offers them to the host. The broker never repeats a send. */
export interface Chat {
  /**
   * Waits for the site's turn and gap, sends once, and streams the reply. A fault arrives in `end`.
   * Cancelling the stream drops a send that is still waiting, and stops a reply that is being generated.
   */
  send(request: ChatRequest): Promise<ReadableStream<ReplyEvent>>
  lastSend(site: SiteId, thread: string): Promise<JournalEntry | undefined>
}
