import type { Browser } from 'wxt/browser'
import { z } from 'zod'
import type { PageCommand, PageReport } from '../../protocol/chat-page.ts'
import { LOOK_MS, pause } from './waits.ts'

const path = z.string().max(2000)

const pageReport: z.ZodType<PageReport> = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('view'),
    path,
    hasComposer: z.boolean(),
    hasMessages: z.boolean(),
    hasChallenge: z.boolean(),
  }),
  z.object({
    type: z.literal('unsent'),
    kind: z.enum(['page_changed', 'conversation_lost', 'too_long']),
    detail: z.string().max(500),
  }),
  z.object({ type: z.literal('requested'), path }),
  z.object({ type: z.literal('data'), text: z.string() }),
  z.object({ type: z.literal('closed'), status: z.int() }),
])

const pageMessage = z.object({ id: z.string(), report: pageReport })

/** `gone`: the document was closed, reloaded or left. */
export type PageEvent = PageReport | { type: 'gone' }

type WithoutId<Command> = Command extends unknown ? Omit<Command, 'id'> : never

/** The line to whichever document the agent's tab holds. It hears only answers to the request in hand. */
export class PageLink {
  #port?: Browser.runtime.Port
  #requestId?: string
  #inbox: PageEvent[] = []
  #idle?: AbortController

  get isConnected(): boolean {
    return this.#port !== undefined
  }

  /** The caller has checked that the port comes from the top frame of the agent's tab. */
  attach(port: Browser.runtime.Port): void {
    if (this.#port) this.#receive({ type: 'gone' })
    this.detach()
    this.#port = port
    port.onMessage.addListener((raw: unknown) => {
      const message = pageMessage.safeParse(raw).data
      if (port === this.#port && message && message.id === this.#requestId) this.#receive(message.report)
    })
    port.onDisconnect.addListener(() => {
      if (port !== this.#port) return
      this.#port = undefined
      this.#receive({ type: 'gone' })
    })
    this.post({ type: 'look' })
  }

  detach(): void {
    this.#port?.disconnect()
    this.#port = undefined
  }

  /** Starts a request. What the page still says about earlier ones is dropped. */
  begin(): void {
    this.#requestId = crypto.randomUUID()
    this.#inbox = []
  }

  end(): void {
    this.#requestId = undefined
    this.#inbox = []
  }

  post(command: WithoutId<PageCommand>): void {
    if (this.#requestId) this.#port?.postMessage({ ...command, id: this.#requestId })
  }

  /**
   * The page's events, until `performance.now()` has passed the deadline. While the page says nothing it is
   * told to look every `lookMs`, which also drives its animation frames.
   */
  async *events(deadline: () => number, lookMs = (): number => LOOK_MS.busy): AsyncGenerator<PageEvent> {
    while (performance.now() < deadline()) {
      const event = this.#inbox.shift()
      if (event) {
        yield event
        continue
      }
      this.#idle = new AbortController()
      await pause(Math.min(lookMs(), deadline() - performance.now()), this.#idle.signal)
      if (this.#inbox.length === 0) this.post({ type: 'look' })
    }
  }

  #receive(event: PageEvent): void {
    if (!this.#requestId) return
    this.#inbox.push(event)
    this.#idle?.abort()
  }
}
