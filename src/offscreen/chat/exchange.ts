import type { Outgoing } from '../../protocol/chat-page.ts'
import type { ChatFault, ChatFaultKind, ReplyEvent } from '../../protocol/chat.ts'
import type { Receipt, ReplyDecoder, Site } from '../../sites/site.ts'
import { joined } from './joined.ts'
import { obstacleIn } from './obstacle.ts'
import type { PageEvent, PageLink } from './page-link.ts'
import { after, LOOK_MS, WAITS } from './waits.ts'

type End = Extract<ReplyEvent, { type: 'end' }>

const HTTP_FAULTS: Partial<Record<number, ChatFaultKind>> = {
  401: 'logged_out',
  413: 'too_long',
  429: 'rate_limit',
}

/** The faults that a login page or a challenge may be behind. */
const UNEXPLAINED: ChatFaultKind[] = ['cut', 'site_error', 'silence', 'tab_lost']

export interface ExchangeListener {
  /** Each event of the reply but its end. */
  onText(event: ReplyEvent): void
  /** The site has taken the message, and its reply has this place. */
  onAccepted(conversation: { path: string; lastReply: string }): void
}

/** One send and its reply, on a page that is ready. */
export class Exchange {
  /** The conversation that the page's request went to. Unset while no request has left. */
  path?: string
  receipt: Receipt = { state: 'unknown' }

  readonly #site: Site
  readonly #link: PageLink
  readonly #outgoing: Outgoing
  readonly #listener: ExchangeListener
  readonly #decoder: ReplyDecoder
  #deadline = after(WAITS.request)
  #hasData = false
  /** The page has dropped the send, or closed its response, or gone. */
  #isOver = false
  /** Why the page dropped the send. */
  #unsent?: ChatFault

  constructor(site: Site, link: PageLink, outgoing: Outgoing, listener: ExchangeListener) {
    this.#site = site
    this.#link = link
    this.#outgoing = outgoing
    this.#listener = listener
    this.#decoder = site.createDecoder()
  }

  /** When `signal` aborts, the page is told to stop, and this still waits until it has. */
  async run(signal: AbortSignal): Promise<End> {
    const stop = (): void => this.#link.post({ type: 'stop' })
    this.#link.begin()
    this.#link.post({ type: 'send', ...this.#outgoing })
    signal.addEventListener('abort', stop)
    const end = await this.#follow()
    signal.removeEventListener('abort', stop)
    if (!end.fault) return end

    const fault = await this.#explain(end.fault)
    await this.#halt()
    // A page that leaves for the login page cannot say that it has dropped the send.
    if (fault.kind === 'logged_out' && !this.path) this.receipt = { state: 'refused' }
    return { ...end, fault }
  }

  async #follow(): Promise<End> {
    const lookMs = (): number => (this.#hasData ? LOOK_MS.streaming : LOOK_MS.busy)
    for await (const event of this.#link.events(() => this.#deadline(), lookMs)) {
      this.#note(event)
      const end = this.#handle(event)
      if (end) return end
    }
    return this.#timeOut()
  }

  /** Keeps track of where the message is. */
  #note(event: PageEvent): void {
    if (event.type === 'requested' && this.#site.paths.conversation.test(event.path)) {
      this.path ??= this.#outgoing.conversation?.path ?? event.path
      this.#isOver = false
    } else if (event.type === 'unsent') {
      this.#unsent = { kind: event.kind, detail: event.detail }
      if (!this.path) this.receipt = { state: 'refused' }
    }
    if (['unsent', 'closed', 'gone'].includes(event.type)) this.#isOver = true
  }

  #handle(event: PageEvent): End | undefined {
    switch (event.type) {
      case 'view': {
        // A reply that is being written outlives whatever the page shows over it.
        const fault = this.#hasData ? undefined : obstacleIn(this.#site, event)
        return fault && { type: 'end', fault }
      }
      case 'unsent':
        return { type: 'end', fault: this.#unsent }
      case 'requested':
        this.#deadline = after(WAITS.silence)
        return undefined
      case 'data':
        this.#hasData = true
        return this.#relay(this.#decoder.push(event.text))
      case 'closed':
        return this.#close(event.status)
      case 'gone':
        return this.#finish({ kind: 'tab_lost', detail: 'The tab was closed or reloaded.' })
    }
  }

  #relay(events: ReplyEvent[]): End | undefined {
    const { receipt } = this.#decoder
    if (receipt.state === 'accepted' && this.receipt.state !== 'accepted' && this.path) {
      this.#listener.onAccepted({ path: this.path, lastReply: receipt.replyId })
    }
    this.receipt = receipt
    for (const event of joined(events)) {
      if (event.type === 'end') return event
      // Only text counts as progress, so that keep-alive frames cannot prolong a stall.
      this.#deadline = after(WAITS.silence)
      this.#listener.onText(event)
    }
    return undefined
  }

  #close(status: number): End | undefined {
    if (status === 0 && !this.#hasData) {
      this.#deadline = after(WAITS.retry)
      return undefined
    }
    if (status === 0 || status === 200) return this.#finish()
    const kind = HTTP_FAULTS[status] ?? 'site_error'
    const end = this.#finish({ kind, detail: `The site answered HTTP ${status}.` })
    // After a server error, the message may have got through.
    if (status < 500) this.receipt = { state: 'refused' }
    return end
  }

  async #timeOut(): Promise<End> {
    const wasOver = this.#isOver
    await this.#halt()
    if (this.path && wasOver) return this.#finish({ kind: 'cut', detail: 'The connection failed.' })
    if (this.path)
      return this.#finish({ kind: 'silence', detail: `Nothing came for ${WAITS.silence / 1000} seconds.` })
    const { safeChars } = this.#site.limits
    if (this.#unsent && this.#outgoing.text.length > safeChars) {
      const detail = `The page did not send it. It may refuse messages of over ${safeChars} characters.`
      return { type: 'end', fault: { kind: 'too_long', detail } }
    }
    return { type: 'end', fault: this.#unsent ?? { kind: 'tab_lost', detail: 'The page stopped answering.' } }
  }

  /** Ends with what the response says, or with `cause` where it only stopped or could not be read. */
  #finish(cause?: ChatFault): End {
    const end = this.#relay(this.#decoder.finish())!
    const isVague = end.fault && UNEXPLAINED.includes(end.fault.kind) && !end.fault.code
    return cause && isVague ? { ...end, fault: cause } : end
  }

  /** Gives the page a moment to show what is behind a fault. */
  async #explain(fault: ChatFault): Promise<ChatFault> {
    const wasAnswering = this.receipt.state === 'accepted' && fault.kind !== 'silence'
    if (wasAnswering || !UNEXPLAINED.includes(fault.kind)) return fault
    for await (const event of this.#link.events(after(WAITS.explanation))) {
      this.#note(event)
      const obstacle = obstacleIn(this.#site, event)
      if (obstacle) return obstacle
    }
    return fault
  }

  /** Keeps the page from sending the message later, or again, and stops a reply that is still open. */
  async #halt(): Promise<void> {
    this.#link.post({ type: 'stop' })
    if (this.#isOver) return
    for await (const event of this.#link.events(after(WAITS.stop))) {
      this.#note(event)
      if (this.#isOver) return
    }
  }
}
