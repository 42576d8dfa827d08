import type { Outgoing, PageReport, Unsent } from '../protocol/chat-page.ts'
import type { PageRequest, Site, Toggle } from '../sites/site.ts'
import { find, findToggle, type, until } from './dom.ts'
import { emit, on } from './signals.ts'

/** A textarea turns CR and CRLF into LF, and a page may trim what it sends. */
function normalised(text: string): string {
  return text.replace(/\r\n?/g, '\n').toWellFormed().trim()
}

/** One message's way through the page: typed, sent by the page's own request, and answered. */
export class Delivery {
  readonly #site: Site
  readonly #outgoing: Outgoing
  readonly #text: string
  readonly #report: (report: PageReport) => void
  /** Once it aborts, the page may no longer send this message. */
  readonly #allowed = new AbortController()
  readonly #listening = new AbortController()
  /** Aborts when the response in progress closes. */
  #response?: AbortController
  /** The request that left. */
  #request?: PageRequest & { key: number }
  /** Why the message has not left, should it be stopped now. */
  #obstacle = 'The page has no composer.'

  constructor(site: Site, outgoing: Outgoing, report: (report: PageReport) => void) {
    this.#site = site
    this.#outgoing = outgoing
    this.#text = normalised(outgoing.text)
    this.#report = report

    const options = { signal: this.#listening.signal }
    on(
      'request',
      ({ key, url, body }, event) => this.#admit(key, url, body) || event.preventDefault(),
      options,
    )
    on('data', ({ key, text }) => key === this.#request?.key && report({ type: 'data', text }), options)
    on('closed', ({ key, status }) => key === this.#request?.key && this.#close(status), options)
    this.#submit().catch(() => this.stop())
  }

  stop(): void {
    this.#giveUp({ kind: 'page_changed', detail: this.#obstacle })
    if (!this.#response) return
    // The control can be absent while the model thinks, and the reply can end before it appears.
    until(() => find(this.#site.parts.stop), this.#response.signal).then(
      (control) => control.click(),
      () => {},
    )
  }

  dispose(): void {
    // A reply that nobody reads would overlap the next one.
    if (this.#response?.signal.aborted === false) find(this.#site.parts.stop)?.click()
    this.#allowed.abort()
    this.#response?.abort()
    this.#listening.abort()
  }

  async #submit(): Promise<void> {
    const { parts } = this.#site
    const { signal } = this.#allowed
    await until(() => find(parts.composer), signal)
    await this.#set(parts.thinking, this.#outgoing.thinking)
    await this.#set(parts.search, false)

    this.#obstacle = 'The send button did not become ready.'
    type(await until(() => find<HTMLTextAreaElement>(parts.composer), signal), this.#outgoing.text)
    const send = await until(() => find(parts.send), signal)
    const held = normalised(find<HTMLTextAreaElement>(parts.composer)?.value ?? '')
    if (held !== this.#text) {
      return this.#giveUp({
        kind: held !== '' && this.#text.startsWith(held) ? 'too_long' : 'page_changed',
        detail: `The composer holds ${held.length} characters that are not the ${this.#text.length} typed into it.`,
      })
    }
    this.#obstacle = 'The page made no request for a reply after its send button was pressed.'
    send.click()
  }

  /** A page without the toggle has the feature off. */
  async #set(toggle: Toggle, wanted: boolean): Promise<void> {
    const isOn = (): boolean => findToggle(toggle)?.getAttribute('aria-pressed') === 'true'
    if (isOn() === wanted) return
    this.#obstacle = `The page has no ${toggle.labels[0]} toggle.`
    const control = await until(() => findToggle(toggle), this.#allowed.signal)
    this.#obstacle = `The ${toggle.labels[0]} toggle did not turn ${wanted ? 'on' : 'off'}.`
    if (isOn() !== wanted) control.click()
    await until(() => isOn() === wanted, this.#allowed.signal)
  }

  /** Decides whether one of the page's requests may leave. This is the last moment to check where it goes. */
  #admit(key: number, url: string, body: string): boolean {
    if (URL.parse(url, location.href)?.pathname !== this.#site.paths.completion) return true
    const request = this.#site.readRequest(body)
    const isOurs = request !== undefined && this.#isOurs(request)
    const isStopped = this.#allowed.signal.aborted
    // Once our message has left or been dropped, any other is the user's own.
    if (!isOurs && (this.#request || isStopped)) return true
    if (isStopped) return false

    if (!isOurs || !this.#site.paths.conversation.test(request.path)) {
      this.#giveUp({
        kind: 'page_changed',
        detail: "The page's request does not hold the typed text and a conversation.",
      })
      return false
    }
    if (!this.#followsLastReply(request)) {
      this.#giveUp({
        kind: 'conversation_lost',
        detail: "The conversation no longer ends in the agent's last reply.",
      })
      return false
    }
    this.#request = { ...request, key }
    this.#response = new AbortController()
    this.#report({ type: 'requested', path: request.path })
    emit('follow', { key })
    return true
  }

  /** Our message, or the page's retry of it. */
  #isOurs({ text, parent }: PageRequest): boolean {
    return normalised(text) === this.#text && (!this.#request || parent === this.#request.parent)
  }

  #followsLastReply({ path, parent }: PageRequest): boolean {
    const { conversation } = this.#outgoing
    return conversation ? path === conversation.path && parent === conversation.lastReply : parent === null
  }

  #close(status: number): void {
    this.#response?.abort()
    this.#report({ type: 'closed', status })
  }

  #giveUp(reason: Omit<Unsent, 'type'>): void {
    if (!this.#allowed.signal.aborted && !this.#request) this.#report({ type: 'unsent', ...reason })
    this.#allowed.abort()
  }
}
