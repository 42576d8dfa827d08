import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import type { ScriptedReply, Send } from '../script.ts'
import { Generation, type Conversation } from './generation.ts'

/** The fields of the API's requests. Each route reads its own. */
export interface ApiBody {
  chat_session_id: string
  parent_message_id: number | null
  prompt: string
  thinking_enabled: boolean
  search_enabled: boolean
  /** The stand-in's own field. */
  page_hidden: boolean
}

const MUTE_SECONDS = 24 * 60 * 60
const BAD_TOKEN = { code: 40003, msg: 'Authorization Failed (invalid token)', data: null }

function json(response: ServerResponse, body: unknown): void {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

function business(response: ServerResponse, data: unknown, code = 0, message = ''): void {
  json(response, { code: 0, msg: '', data: { biz_code: code, biz_msg: message, biz_data: data } })
}

/** The account, its conversations, and the API under `/api/v0/`. */
export class Backend {
  readonly sends: Send[] = []
  readonly replies: ScriptedReply[] = []
  signedIn = true

  readonly #conversations = new Map<string, Conversation>()
  /** The ids of the conversations that have had a send, in order. */
  readonly #used: string[] = []
  readonly #generating = new Map<Generation, Conversation>()
  #firstSendAt?: number

  pathOf(name: string): string {
    return `/a/chat/s/${this.#idOf(name)}`
  }

  deleteConversation(name: string): void {
    this.#conversations.delete(this.#idOf(name))
  }

  async handle(route: string, body: ApiBody, response: ServerResponse): Promise<void> {
    if (route === 'users/login') this.signedIn = true
    if (!this.signedIn) return json(response, BAD_TOKEN)
    if (route === 'users/login') return business(response, {})
    if (route === 'chat/create_pow_challenge') return business(response, { challenge: randomUUID() })
    if (route === 'chat_session/create') {
      const id = randomUUID()
      this.#conversations.set(id, { id, messages: [], tokens: 0 })
      return business(response, { chat_session: { id } })
    }

    const conversation = this.#conversations.get(body.chat_session_id)
    if (!conversation) return business(response, null, 1, 'invalid chat session id')
    if (route === 'chat/completion') return this.#complete(conversation, body, response)
    if (route === 'chat/history_messages') return business(response, { chat_messages: conversation.messages })
    if (route !== 'chat/stop_stream') return void response.writeHead(404).end()
    for (const [generation, owner] of this.#generating) if (owner === conversation) generation.stop()
    business(response, null)
  }

  async #complete(conversation: Conversation, body: ApiBody, response: ServerResponse): Promise<void> {
    const send = this.#record(conversation, body)
    const generation = new Generation(response, send, conversation, this.sends.length)
    this.#generating.set(generation, conversation)
    response.once('close', () => {
      this.#generating.delete(generation)
      send.endMs = this.#now()
    })

    const scripted = this.replies.shift()
    if (!scripted) {
      return generation.refuse('script_exhausted', `The stand-in has no reply for send ${this.sends.length}.`)
    }
    const reply = typeof scripted === 'function' ? await scripted(send) : scripted
    switch (reply.fault) {
      case 'muted': {
        const mute = { is_muted: 1, mute_until: Date.now() / 1000 + MUTE_SECONDS }
        return business(response, mute, 5, 'user is muted')
      }
      case 'logged_out':
        this.signedIn = false
        return json(response, BAD_TOKEN)
      case 'captcha':
        // The real shape is unknown. This is how a web application firewall commonly asks for a challenge.
        return void response.writeHead(405, { 'x-amzn-waf-action': 'captcha' }).end()
      case 'dropped':
        // Without the headers, Chromium would repeat the request itself, unseen by the page.
        response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
        return void response.socket?.end()
      default:
        return generation.stream(reply)
    }
  }

  #record(conversation: Conversation, body: ApiBody): Send {
    if (!this.#used.includes(conversation.id)) this.#used.push(conversation.id)
    const send: Send = {
      conversation: `c${this.#used.indexOf(conversation.id) + 1}`,
      text: body.prompt,
      atMs: this.#now(),
      parentId: body.parent_message_id,
      replyId: conversation.messages.length + 2,
      thinking: body.thinking_enabled,
      search: body.search_enabled,
      hidden: body.page_hidden,
      overlapped: this.#generating.size > 0,
      stopped: false,
    }
    this.sends.push(send)
    return send
  }

  #now(): number {
    const now = performance.now()
    this.#firstSendAt ??= now
    return Math.round(now - this.#firstSendAt)
  }

  #idOf(name: string): string {
    const id = this.#used[Number(name.slice(1)) - 1]
    if (!id) throw new Error(`The stand-in has no conversation ${name}.`)
    return id
  }
}
