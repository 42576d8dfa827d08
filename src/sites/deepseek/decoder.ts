import { createParser, type EventSourceMessage } from 'eventsource-parser'
import type { ChatFault, ReplyEvent } from '../../protocol/chat.ts'
import { messageOf } from '../../protocol/errors.ts'
import { asId, parseObject } from '../json.ts'
import type { Receipt, ReplyDecoder } from '../site.ts'
import { hintFault, refusalFault } from './faults.ts'
import { Message } from './message.ts'

/** Framing makes a stream about six times as long as its text. */
const MAX_RESPONSE_CHARS = 128_000_000

const NOT_A_REPLY: ChatFault = {
  kind: 'site_error',
  detail: 'The response is neither a reply stream nor a JSON refusal.',
}

export class DeepSeekDecoder implements ReplyDecoder {
  receipt: Receipt = { state: 'unknown' }

  #events: ReplyEvent[] = []
  readonly #message = new Message((event) => this.#events.push(event))
  readonly #parser = createParser({ onEvent: (event) => this.#onEvent(event) })
  /** The first character that is not white space: a brace opens a JSON refusal. */
  #first?: string
  #json = ''
  #chars = 0
  #sawEvent = false
  #hint?: ChatFault
  #flushing = false
  #ended = false

  push(text: string): ReplyEvent[] {
    this.#chars += text.length
    this.#first ??= text.trimStart()[0]
    if (this.#chars > MAX_RESPONSE_CHARS) {
      this.#end({ kind: 'site_error', detail: `The response is over ${MAX_RESPONSE_CHARS} characters long.` })
    } else if (this.#first === '{') this.#json += text
    else this.#parser.feed(text)
    return this.#events.splice(0)
  }

  finish(): ReplyEvent[] {
    if (this.#first === '{') {
      const body = parseObject(this.#json)
      if (body) this.receipt = { state: 'refused' }
      this.#end(body ? refusalFault(body) : NOT_A_REPLY)
    } else {
      // A saved stream may lack the blank line that ends its last event.
      this.#flushing = true
      this.#parser.feed('\n\n')
      if (this.#sawEvent) this.#close()
      else this.#end(this.#first ? NOT_A_REPLY : { kind: 'cut', detail: 'The response is empty.' })
    }
    return this.#events.splice(0)
  }

  #onEvent({ event = 'message', data }: EventSourceMessage): void {
    if (this.#ended) return
    this.#sawEvent = true
    if (event === 'close') return this.#close()
    if (!['message', 'ready', 'hint', 'toast'].includes(event) || data.trim() === '') return
    const frame = parseObject(data)
    if (!frame) {
      // Skipping a frame would silently lose text. The last one is merely where the stream was cut.
      if (!this.#flushing)
        this.#end({ kind: 'site_error', detail: 'A frame of the stream is not a JSON object.' })
    } else if (event === 'ready') {
      this.#accept(asId(frame.response_message_id))
    } else if (event === 'message') {
      try {
        this.#message.apply(frame)
        this.#accept(this.#message.id)
      } catch (error) {
        this.#end({ kind: 'site_error', detail: messageOf(error) })
      }
    } else if (frame.type === 'error') {
      this.#hint = hintFault(frame)
      if (frame.clear_response === true) this.#message.withdraw()
      // `ready` precedes a refusal too. Only a snapshot shows that the site kept the message.
      if (this.#message.status === undefined) this.receipt = { state: 'refused' }
    }
  }

  #accept(replyId: string | undefined): void {
    if (replyId !== undefined) this.receipt = { state: 'accepted', replyId }
  }

  #close(): void {
    if (this.#ended) return
    const { status } = this.#message
    if (status === 'CONTENT_FILTER') {
      this.#message.withdraw()
      this.#end({ kind: 'content_filter' })
    } else {
      this.#end(this.#hint ?? (status === 'FINISHED' ? undefined : { kind: 'cut' }))
    }
  }

  #end(fault: ChatFault | undefined): void {
    if (this.#ended) return
    this.#ended = true
    this.#events.push({ type: 'end', fault, conversationTokens: this.#message.conversationTokens })
  }
}
