import { Mutex } from 'async-mutex'
import type {
  ChatFault,
  ChatRequest,
  JournalEntry,
  ReplyEvent,
  SiteId,
  SiteSettings,
} from '../../protocol/chat.ts'
import { SITES } from '../../sites/index.ts'
import type { Site } from '../../sites/site.ts'
import type { JournalRecord, Records } from '../records.ts'
import { Exchange } from './exchange.ts'
import { Ledger } from './ledger.ts'
import { SiteTab } from './site-tab.ts'
import { pause, WAITS } from './waits.ts'

type Emit = (event: ReplyEvent) => void

/** All sends to one site: one at a time, paced, and journalled. */
export class SiteQueue {
  readonly #site: Site
  readonly #settings: () => Promise<SiteSettings>
  readonly #ledger: Ledger
  readonly #tab: SiteTab
  readonly #turn = new Mutex()
  /** The send that has the turn. */
  #active?: { thread: string; done: Promise<void> }
  #lastReplyEnd = -Infinity
  #heldUntil = -Infinity

  constructor(id: SiteId, records: Records, settings: () => Promise<SiteSettings>) {
    this.#site = SITES[id]
    this.#settings = settings
    this.#ledger = new Ledger(records, id)
    this.#tab = new SiteTab(id)
  }

  /** Emits the reply and its `end`. Once `signal` has aborted, what it emits means nothing. */
  send(request: ChatRequest, emit: Emit, signal: AbortSignal): Promise<void> {
    return this.#turn.runExclusive(async () => {
      if (signal.aborted) return
      this.#active = { thread: request.thread, done: this.#take(request, emit, signal) }
      try {
        await this.#active.done
      } finally {
        this.#active = undefined
        this.#tab.link.end()
      }
    })
  }

  async lastSend(thread: string): Promise<JournalEntry | undefined> {
    // A cancelled send is still finding out whether its message arrived.
    if (this.#active?.thread === thread) await Promise.allSettled([this.#active.done])
    const record = await this.#ledger.read(thread)
    return record && { cursor: record.cursor, state: record.state }
  }

  async #take(request: ChatRequest, emit: Emit, signal: AbortSignal): Promise<void> {
    const previous = await this.#ledger.read(request.thread)
    const conversation = request.conversation === 'new' ? null : previous?.conversation
    const fault = (await this.#refusal(request)) ?? (await this.#prepare(conversation, signal))
    if (fault) {
      emit({ type: 'end', fault })
      await this.#react(fault)
    } else if (!signal.aborted) {
      await this.#exchange(request, previous, emit, signal)
    }
  }

  /** Why the request cannot go, as far as that is known without the site. */
  async #refusal({ text }: ChatRequest): Promise<ChatFault | undefined> {
    const [{ enabled }, until] = await Promise.all([this.#settings(), this.#ledger.mutedUntil()])
    const { maxChars } = this.#site.limits
    if (!enabled) return { kind: 'site_off' }
    if (until !== undefined) return { kind: 'muted', until }
    if (text.length <= maxChars) return undefined
    return { kind: 'too_long', detail: `It has ${text.length} characters, and the site takes ${maxChars}.` }
  }

  /** Loads the page during the gap, then waits out the rest of it. */
  async #prepare(
    conversation: { path: string } | null | undefined,
    signal: AbortSignal,
  ): Promise<ChatFault | undefined> {
    if (conversation === undefined)
      return { kind: 'conversation_lost', detail: 'Its address was never learnt.' }
    const path = conversation?.path ?? this.#site.paths.newChat
    const fault = await this.#tab.open(path, signal)
    if (fault) return fault
    const { gapMs, enabled } = await this.#settings()
    if (!enabled) return { kind: 'site_off' }
    const wait = Math.max(this.#lastReplyEnd + gapMs, this.#heldUntil) - performance.now()
    if (wait <= 0 || signal.aborted) return undefined
    await pause(wait, signal)
    // Meanwhile the user may have closed the tab, or turned the site off.
    return signal.aborted ? undefined : this.#prepare(conversation, signal)
  }

  async #exchange(
    request: ChatRequest,
    previous: JournalRecord | undefined,
    emit: Emit,
    signal: AbortSignal,
  ): Promise<void> {
    const { thread, cursor, text, thinking } = request
    const before = request.conversation === 'new' ? undefined : previous?.conversation
    await this.#ledger.write(thread, { cursor, state: 'uncertain', conversation: before })
    if (signal.aborted) return this.#ledger.write(thread, previous)

    const exchange = new Exchange(
      this.#site,
      this.#tab.link,
      { text, thinking, conversation: before ?? null },
      {
        onText: emit,
        // Should this write fail, the entry stays `uncertain`, which is still true.
        onAccepted: (conversation) =>
          void this.#ledger.write(thread, { cursor, state: 'delivered', conversation }).catch(console.error),
      },
    )
    const end = await exchange.run(signal)
    const { path, receipt } = exchange
    if (path) this.#lastReplyEnd = performance.now()
    this.#tab.leftAt(path, !end.fault)
    // The reader need not wait for the disk: `lastSend` and the next send do.
    emit(end)

    if (receipt.state === 'refused') await this.#ledger.write(thread, previous)
    if (receipt.state === 'accepted' && path && !end.fault) {
      await this.#ledger.write(thread, {
        cursor,
        state: 'answered',
        conversation: { path, lastReply: receipt.replyId },
      })
    }
    if (end.fault?.kind === 'muted') await this.#ledger.mute(end.fault.until)
    if (end.fault) await this.#react(end.fault)
  }

  async #react({ kind }: ChatFault): Promise<void> {
    if (kind === 'rate_limit') this.#heldUntil = performance.now() + WAITS.rateLimit
    if (kind === 'logged_out' || kind === 'captcha') await this.#tab.show()
  }
}
