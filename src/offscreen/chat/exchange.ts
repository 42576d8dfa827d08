import type { Outgoing, PageReport } from '../../protocol/chat-page.ts'
import type { ChatFault, ChatFaultKind, ReplyEvent } from '../../protocol/chat.ts'
import type { Receipt, ReplyDecoder, Site } from '../../sites/site.ts'
import { obstacleIn } from './obstacle.ts'
import type { PageEvent, PageLink } from './page-link.ts'
import { after, LOOK_MS, WAITS } from './waits.ts'

type End = Extract<ReplyEvent, { type: 'end' }>

const HTTP_FAULTS: Partial<Record<number, ChatFaultKind>> = {
  401: 'logged_out',
  413: 'too_long',
  429: 'rate_limit',
}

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
  #deadline = performance.now() + WAITS.request
  #hasData = false
  /** Nothing more can come: the page has dropped the send, or closed its response, or gone. */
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
    if (end.fault) await this.#halt()
    return end
  }

  async #follow(): Promise<End> {
    for (;;) {
      const event = await this.#link.next(
        () => this.#deadline,
        this.#hasData ? LOOK_MS.streaming : LOOK_MS.busy,
      )
      const end = await (event ? this.#handle(event) : this.#timeOut())
      if (end) return end
    }
  }

  async #handle(event: PageEvent): Promise<End | undefined> {
    this.#note(event)
    switch (event.type) {
      case 'view': {
        const fault = obstacleIn(this.#site, event)
        // A reply that is being written outlives whatever the page shows over it.
        return fault && !this.#hasData ? { type: 'end', fault } : undefined
      }
      case 'unsent':
        return { type: 'end', fault: this.#unsent }
      case 'requested':
        this.#deadline = performance.now() + WAITS.silence
        return undefined
      case 'data':
        this.#hasData = true
        return this.#relay(this.#decoder.push(event.text))
      case 'closed':
        return this.#close(event)
      case 'gone':
        return this.#finish({ kind: 'tab_lost', detail: 'The tab was closed or reloaded.' })
    }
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

  #relay(events: ReplyEvent[]): End | undefined {
    const { receipt } = this.#decoder
    if (receipt.state === 'accepted' && this.receipt.state !== 'accepted' && this.path) {
      this.#listener.onAccepted({ path: this.path, lastReply: receipt.replyId })
    }
    this.receipt = receipt
    for (const event of events) {
      if (event.type === 'end') return event
      // Only text counts as progress, so that keep-alive frames cannot prolong a stall.
      this.#deadline = performance.now() + WAITS.silence
      this.#listener.onText(event)
    }
    return undefined
  }

  async #close({ status }: Extract<PageReport, { type: 'closed' }>): Promise<End | undefined> {
    if (status === 0 && !this.#hasData) {
      this.#deadline = performance.now() + WAITS.retry
      return undefined
    }
    if (status === 0 || status === 200) return this.#finish({ kind: 'cut' })
    const kind = HTTP_FAULTS[status] ?? 'site_error'
    const end = await this.#finish({
      kind,
      code: `http_${status}`,
      detail: `The site answered HTTP ${status}.`,
    })
    // After a server error, the message may have got through.
    if (status < 500) this.receipt = { state: 'refused' }
    return end
  }

  async #timeOut(): Promise<End> {
    if (this.path && this.#isOver) return this.#finish({ kind: 'cut', detail: 'The connection failed.' })
    if (this.path) {
      return this.#finish({ kind: 'silence', detail: `Nothing came for ${WAITS.silence / 1000} seconds.` })
    }
    await this.#halt()
    const { safeChars } = this.#site.limits
    if (this.#unsent && this.#outgoing.text.length > safeChars) {
      const detail = `The page did not send it. It may refuse messages of over ${safeChars} characters.`
      return { type: 'end', fault: { kind: 'too_long', detail } }
    }
    return { type: 'end', fault: this.#unsent ?? { kind: 'tab_lost', detail: 'The page stopped answering.' } }
  }

  /** Ends with what the response says. Where that is nothing definite, the page may show the cause; else it is `fallback`. */
  async #finish(fallback: ChatFault): Promise<End> {
    const end = this.#relay(this.#decoder.finish())!
    const { fault } = end
    if (!fault || (fault.kind !== 'cut' && fault.kind !== 'site_error')) return end
    const known = fault.kind === 'cut' || (fallback.code && !fault.code) ? fallback : fault
    const isExplained = this.receipt.state === 'accepted' && known.kind !== 'silence'
    return { ...end, fault: isExplained ? known : ((await this.#awaitObstacle()) ?? known) }
  }

  async #awaitObstacle(): Promise<ChatFault | undefined> {
    const deadline = after(WAITS.explanation)
    for (let event; (event = await this.#link.next(deadline, LOOK_MS.busy));) {
      this.#note(event)
      const obstacle = obstacleIn(this.#site, event)
      if (obstacle) return obstacle
    }
    return undefined
  }

  /** Keeps the page from sending the message later, or again, and stops a reply that is still open. */
  async #halt(): Promise<void> {
    this.#link.post({ type: 'stop' })
    const deadline = after(WAITS.stop)
    for (let event; !this.#isOver && (event = await this.#link.next(deadline, LOOK_MS.busy));)
      this.#note(event)
  }
}
