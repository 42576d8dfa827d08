/** A message that a stand-in site received. */
export interface Send {
  /** `c1`, `c2` and so on, in order of first use. */
  conversation: string
  text: string
  /** When it arrived, counted from the first send. */
  atMs: number
  /** When its response ended, on the same clock. */
  endMs?: number
  /** The reply that it follows, or null for a conversation's first message. */
  parentId: number | null
  replyId: number
  thinking: boolean
  search: boolean
  /** The page was hidden when it made the request. */
  hidden: boolean
  /** Another reply was still being generated when it arrived. */
  overlapped: boolean
  /** The page's stop control ended its reply. */
  stopped: boolean
}

export type Fault =
  | 'rate_limit'
  | 'muted'
  | 'logged_out'
  | 'captcha'
  /** The stream ends half way through the answer, with no status. */
  | 'cut'
  /** The stream opens, gives the reply's text if it has any, and never ends. */
  | 'silence'
  | 'too_long'
  | 'chat_full'
  | 'content_filter'
  | 'server_error'
  /** The connection breaks before the response has a body, so that the page tries again by itself. */
  | 'dropped'

export interface Reply {
  thinking?: string
  text?: string
  calls?: { name: string; arguments: unknown }[]
  fault?: Fault
  /** Pauses the stream half way through the answer. */
  hold?: Hold
}

export type ScriptedReply = Reply | ((send: Send) => Reply | Promise<Reply>)

/** A point at which a reply waits for the test. */
export class Hold {
  readonly #reached = Promise.withResolvers<void>()
  readonly #released = Promise.withResolvers<void>()

  /** Resolves once the first half of the answer is written. */
  readonly reached = this.#reached.promise

  release(): void {
    this.#released.resolve()
  }

  /** For the stand-in: waits until the test releases the reply. */
  wait(): Promise<void> {
    this.#reached.resolve()
    return this.#released.promise
  }
}
