import type { ServerResponse } from 'node:http'
import type { Reply, Send } from '../script.ts'
import { Wire } from '../wire.ts'
import { answerOf, closing, event, frame, hint, status, TokenFrames } from './frames.ts'

export interface StoredMessage {
  message_id: number
  parent_id: number | null
  role: 'USER' | 'ASSISTANT'
  content: string
}

export interface Conversation {
  id: string
  messages: StoredMessage[]
  tokens: number
}

/** The faults for which the site withdraws the message: `finish_reason`, and the notice. */
const WITHDRAWALS: Partial<Record<string, [string, string]>> = {
  rate_limit: ['rate_limit_reached', 'Messages too frequent. Try again later.'],
  too_long: ['input_exceeds_limit', 'Content is too long. Please shorten it and try again.'],
  chat_full: ['context_length_exceeded', 'Length limit reached. Please start a new chat.'],
}

const CHARS_PER_TOKEN = 3

/** One response of `/chat/completion` that is a stream. */
export class Generation {
  readonly #response: ServerResponse
  readonly #wire: Wire
  readonly #send: Send
  readonly #conversation: Conversation
  readonly #interrupted = Promise.withResolvers<void>()

  constructor(response: ServerResponse, send: Send, conversation: Conversation, seed: number) {
    this.#response = response
    this.#wire = new Wire(response, seed)
    this.#send = send
    this.#conversation = conversation
    response.once('close', this.#interrupted.resolve)
  }

  stop(): void {
    this.#send.stopped = true
    this.#interrupted.resolve()
  }

  async refuse(reason: string, notice: string): Promise<void> {
    await this.#open()
    await this.#wire.write(hint(reason, notice, true))
    this.#response.end(closing('retry'))
  }

  async stream(reply: Reply): Promise<void> {
    const withdrawal = WITHDRAWALS[reply.fault ?? '']
    if (withdrawal) return this.refuse(...withdrawal)

    const { replyId, parentId, text, thinking, search } = this.#send
    const stored: StoredMessage = {
      message_id: replyId,
      parent_id: replyId - 1,
      role: 'ASSISTANT',
      content: '',
    }
    this.#conversation.messages.push(
      { message_id: replyId - 1, parent_id: parentId, role: 'USER', content: text },
      stored,
    )
    const frames = new TokenFrames({
      message_id: replyId,
      parent_id: replyId - 1,
      role: 'ASSISTANT',
      thinking_enabled: thinking,
      search_enabled: search,
      status: 'WIP',
      accumulated_token_usage: this.#conversation.tokens,
      has_pending_fragment: false,
    })
    const writeAnswer = (tokens: string[]): Promise<void> => {
      stored.content += tokens.join('')
      return this.#wire.write(tokens.map((token) => frames.next('RESPONSE', token)).join(''))
    }

    await this.#open()
    await this.#wire.write(event('update_session', { updated_at: Date.now() / 1000 }))
    const thoughts = this.#tokenise(reply.thinking ?? '')
    await this.#wire.write(thoughts.map((token) => frames.next('THINK', token)).join(''))
    const answer = this.#tokenise(answerOf(reply))
    await writeAnswer(answer.splice(0, Math.ceil(answer.length / 2)))
    if (reply.hold) await Promise.race([reply.hold.wait(), this.#interrupted.promise])
    if (reply.fault === 'cut') return void this.#response.end()
    if (!this.#send.stopped) await writeAnswer(answer)
    if (reply.fault === 'silence') await this.#interrupted.promise

    this.#conversation.tokens += Math.ceil((text.length + stored.content.length) / CHARS_PER_TOKEN)
    await this.#wire.write(frames.ensureSnapshot() + this.#ending(reply))
    this.#response.end(closing('none'))
  }

  #open(): Promise<void> {
    const { replyId } = this.#send
    this.#response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' })
    return this.#wire.write(
      event('ready', {
        request_message_id: replyId - 1,
        response_message_id: replyId,
        model_type: 'default',
      }),
    )
  }

  #ending({ fault }: Reply): string {
    if (this.#send.stopped) return status('INCOMPLETE')
    if (fault === 'server_error') return status('INCOMPLETE') + hint('generation_err', 'Server error.', false)
    if (fault === 'content_filter') {
      const template = { id: 9, type: 'TEMPLATE_RESPONSE', content: "Sorry, that's beyond my current scope." }
      return frame({
        v: [
          { p: 'status', v: 'CONTENT_FILTER' },
          { p: 'fragments', v: [template] },
        ],
      })
    }
    const totals = [
      { p: 'accumulated_token_usage', v: this.#conversation.tokens },
      { p: 'quasi_status', v: 'FINISHED' },
    ]
    return (
      frame({ p: 'response', o: 'BATCH', v: totals }) +
      status('FINISHED') +
      event('update_session', { updated_at: Date.now() / 1000 }) +
      (this.#send.parentId === null ? event('title', { content: 'A new chat' }) : '')
    )
  }

  #tokenise(text: string): string[] {
    const characters = Array.from(text)
    const tokens: string[] = []
    for (let start = 0; start < characters.length;) {
      tokens.push(characters.slice(start, (start += this.#wire.upTo(7))).join(''))
    }
    return tokens
  }
}
