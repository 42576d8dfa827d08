import type { ReplyEvent } from '../../protocol/chat.ts'
import { asId, isObject, type JsonObject } from '../json.ts'

type Channel = 'thinking' | 'answer'

interface Fragment {
  /** Undefined for the kinds that are neither, such as search results. */
  channel?: Channel
  content: string
}

const CHANNELS = new Map<unknown, Channel>([
  ['THINK', 'thinking'],
  ['RESPONSE', 'answer'],
])

const FRAGMENT_CONTENT = /^response\/fragments\/(-?\d+)\/content$/
const MAX_BATCH_DEPTH = 8

/** A rewrite reads the whole message, so only a bound on their total keeps decoding linear. */
const MAX_REWRITTEN_CHARS = 500_000_000
const FRAGMENT_COST_CHARS = 100

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '')

function fragmentsOf(value: unknown): Fragment[] {
  const items = Array.isArray(value) ? value.filter(isObject) : []
  return items.map((item) => ({ channel: CHANNELS.get(item.type), content: textOf(item.content) }))
}

function isBatch(value: unknown): value is JsonObject[] {
  return Array.isArray(value) && isObject(value[0]) && 'p' in value[0]
}

/** The assistant's message, as the stream's snapshots and patches build it. Throws past its limits. */
export class Message {
  id?: string
  status?: string
  conversationTokens?: number

  readonly #emit: (event: ReplyEvent) => void
  #fragments: Fragment[] = []
  /** The variant without fragments keeps its text in two fields. */
  #flat = { thinking: '', answer: '' }
  #emitted = { thinking: '', answer: '' }
  #rewrittenChars = 0
  /** A frame that omits its path or its operation takes the previous frame's. */
  #path = ''
  #operation = 'SET'

  constructor(emit: (event: ReplyEvent) => void) {
    this.#emit = emit
  }

  apply({ p, o, v }: JsonObject): void {
    if (!p && isObject(v) && isObject(v.response)) return this.#restate(v.response)
    if (typeof o === 'string') this.#operation = o
    if (typeof p === 'string') this.#path = p
    // The content filter's batch can come with no path or operation, straight after a piece of text.
    else if (isBatch(v) && this.#operation !== 'BATCH') return this.#patch('response', 'BATCH', v, 0)
    this.#patch(this.#path, this.#operation, v, 0)
  }

  /** Takes back all the text. */
  withdraw(): void {
    this.#fragments = []
    this.#flat = { thinking: '', answer: '' }
    this.#rewrite()
  }

  #restate(response: JsonObject): void {
    this.id = asId(response.message_id)
    this.#fragments = fragmentsOf(response.fragments)
    this.#flat = { thinking: textOf(response.thinking_content), answer: textOf(response.content) }
    this.#patch('response/status', 'SET', response.status, 0)
    this.#patch('response/accumulated_token_usage', 'SET', response.accumulated_token_usage, 0)
    this.#rewrite()
  }

  #patch(path: string, operation: string, value: unknown, depth: number): void {
    const append = operation === 'APPEND'
    if (isBatch(value)) return this.#batch(path, value, depth)
    switch (path) {
      case 'response/status':
        if (typeof value === 'string') this.status = value
        return
      case 'response/accumulated_token_usage':
        if (Number.isSafeInteger(value) && Number(value) >= 0) this.conversationTokens = Number(value)
        return
      case 'response/thinking_content':
        return this.#writeFlat('thinking', append, value)
      case 'response/content':
        return this.#writeFlat('answer', append, value)
      case 'response/fragments':
        return this.#writeFragments(append, value)
    }
    const index = FRAGMENT_CONTENT.exec(path)?.[1]
    if (index !== undefined) this.#writeFragment(Number(index), append, value)
  }

  #batch(base: string, patches: unknown[], depth: number): void {
    if (depth === MAX_BATCH_DEPTH) throw new Error(`Batches are nested more than ${MAX_BATCH_DEPTH} deep.`)
    for (const { p, o, v } of patches.filter(isObject)) {
      this.#patch(base ? `${base}/${textOf(p)}` : textOf(p), textOf(o), v, depth + 1)
    }
  }

  #writeFlat(channel: Channel, append: boolean, text: unknown): void {
    if (typeof text !== 'string') return
    this.#flat[channel] = append ? this.#flat[channel] + text : text
    if (append) this.#extend(channel, text)
    else this.#rewrite()
  }

  #writeFragments(append: boolean, value: unknown): void {
    if (!Array.isArray(value)) return
    if (!append) {
      this.#fragments = fragmentsOf(value)
      return this.#rewrite()
    }
    for (const fragment of fragmentsOf(value)) {
      this.#fragments.push(fragment)
      this.#extend(fragment.channel, fragment.content)
    }
  }

  #writeFragment(index: number, append: boolean, text: unknown): void {
    if (typeof text !== 'string') return
    const fragment = this.#fragments.at(index)
    if (!fragment) throw new Error('The stream adds text to a fragment that it never opened.')
    fragment.content = append ? fragment.content + text : text
    if (append && fragment === this.#fragments.at(-1)) this.#extend(fragment.channel, text)
    else this.#rewrite()
  }

  #extend(channel: Channel | undefined, text: string): void {
    if (!channel || text === '') return
    this.#emitted[channel] += text
    this.#emit({ type: channel, text })
  }

  /** Brings the reader up to date after a change that may not be an addition at the end. */
  #rewrite(): void {
    const whole = { ...this.#flat }
    for (const { channel, content } of this.#fragments) if (channel) whole[channel] += content
    this.#rewrittenChars +=
      whole.thinking.length + whole.answer.length + this.#fragments.length * FRAGMENT_COST_CHARS
    if (this.#rewrittenChars > MAX_REWRITTEN_CHARS) throw new Error('The stream rewrites its text too often.')

    const { thinking, answer } = this.#emitted
    if (whole.thinking.startsWith(thinking) && whole.answer.startsWith(answer)) {
      this.#extend('thinking', whole.thinking.slice(thinking.length))
      this.#extend('answer', whole.answer.slice(answer.length))
    } else {
      this.#emitted = whole
      this.#emit({ type: 'replace', ...whole })
    }
  }
}
