import {
  type GenerateOptions,
  LlmAdapter,
  LlmError,
  type LlmModelInfo,
  type LlmProviderInfo,
  type LlmResolvedModelInfo,
  ReasoningEffortId,
  type ResolvedRetryPolicy,
  type StreamChunk,
} from '@deepseek-ai/dsh-llm'
import type { Chat, ChatFault, SiteId } from '../../../src/protocol/chat.ts'
import { SITE_MODELS } from '../../../src/sites/models.ts'
import type { SiteModels } from '../../../src/sites/site-models.ts'
import { Blocks } from './blocks.ts'
import { CallError } from './calls/call.ts'
import type { Reply } from './calls/parse.ts'
import { ReplyParser } from './calls/reply-parser.ts'
import { Toolbox } from './calls/toolbox.ts'
import { readCursor } from './cursor.ts'
import { eventsOf, relay } from './exchange.ts'
import { describeFault, FAULT_CODES } from './faults.ts'
import { correction, followUp, opening, type Outgoing, refuseNewImage } from './outgoing.ts'
import { restore } from './prompt/frames.ts'
import { usageOf } from './tokens.ts'

const THINKING_OFF = ReasoningEffortId('off')
const THINKING_ON = ReasoningEffortId('on')
const MAX_ASKS = 2

/** dsh's default resends five kinds of failure within seconds, which is how accounts get muted. */
const RETRY_POLICY: ResolvedRetryPolicy = {
  mode: 'normal',
  retryableCodes: [FAULT_CODES.rate_limit],
  maxRetries: 5,
  initialDelayMs: 10_000,
  maxDelayMs: 160_000,
  jitterRatio: 0,
}

/** A chat site as one of dsh's model providers. What it knows of a conversation is in the broker's journal. */
export class ChatAdapter extends LlmAdapter {
  readonly #chat: Chat
  readonly #siteId: SiteId
  readonly #site: SiteModels
  /** Threads whose conversation was found full, and has not been replaced yet. */
  readonly #full = new Set<string>()

  constructor(chat: Chat, siteId: SiteId) {
    super()
    this.#chat = chat
    this.#siteId = siteId
    this.#site = SITE_MODELS[siteId]
  }

  override providerInfo(id: string): LlmProviderInfo {
    return { id, name: `${this.#site.name} (chat tab)` }
  }

  override providerRetryPolicy(): ResolvedRetryPolicy {
    return RETRY_POLICY
  }

  override async listModels(provider: string): Promise<LlmModelInfo[]> {
    return this.#site.models.map((model) => ({ ...model, provider, inputModalities: ['text'] }))
  }

  override async resolveModel(provider: string, id: string): Promise<LlmResolvedModelInfo> {
    const model = (await this.listModels(provider)).find((listed) => listed.id === id)
    if (!model)
      throw new LlmError(`${this.#site.name} has no model "${id}". Choose another model.`, 'UNKNOWN_MODEL')
    return {
      ...model,
      context: { contextWindow: this.#site.contextWindow },
      reasoning: {
        efforts: [
          { id: THINKING_OFF, name: 'Off' },
          { id: THINKING_ON, name: 'Think' },
        ],
        defaultEffort: THINKING_ON,
      },
    }
  }

  async *stream(request: GenerateOptions): AsyncGenerator<StreamChunk> {
    const site = this.#site
    if (request.purpose === 'session-title') {
      throw new LlmError(`No message is sent to ${site.name} for a title.`, 'UNSUPPORTED_PURPOSE')
    }
    refuseNewImage(request, site)
    const thread = request.sessionId ?? `request:${request.messages[0]?.id}`
    const summarizing = request.purpose === 'compaction'
    const tools = new Toolbox(request.tools ?? [])
    const blocks = new Blocks()
    let message = (await this.#followUp(request, thread)) ?? opening(request, site)
    let reopened = false

    for (;;) {
      const events = eventsOf(() => this.#send(request, thread, message), request.signal)
      const outcome = yield* relay(events, blocks, () => new ReplyParser(tools, site.dialect))

      if ('fault' in outcome) {
        const { kind } = outcome.fault
        if (kind === 'chat_full') this.#full.add(thread)
        // Compaction is dsh's cure for a full chat, so it cannot fail for that reason itself.
        const unusable = kind === 'conversation_lost' || (kind === 'chat_full' && summarizing)
        if (!unusable || reopened || message.conversation === 'new') throw this.#failure(outcome.fault)
        reopened = true
        message = opening(request, site)
      } else {
        this.#full.delete(thread)
        const tokens = outcome.conversationTokens ?? message.cursor.tokens + outcome.replyTokens
        const reply = summarizing ? asSummary(outcome.reply) : outcome.reply
        if (!(reply instanceof CallError)) {
          yield* blocks.set('text', reply.text)
          yield* blocks.close('text')
          for (const call of reply.calls)
            yield* blocks.call(call.name, JSON.stringify(restore(tools.labelled(call))))
          yield { type: 'usage', usage: usageOf(tokens, outcome.replyTokens) }
          const reason = { kind: reply.calls.length > 0 ? 'tool-calls' : 'stop' } as const
          yield { type: 'finish', reason, replayState: { response: { tokens } } }
          return
        }
        if (message.cursor.asked >= MAX_ASKS) throw this.#unusableReply(reply)
        message = correction(
          message,
          tokens,
          reply.message,
          summarizing || !request.tools?.length ? undefined : site,
        )
      }
      yield* blocks.set('text', '')
    }
  }

  async #followUp(request: GenerateOptions, thread: string): Promise<Outgoing | undefined> {
    if (!request.sessionId || this.#full.has(thread)) return undefined
    const last = await this.#chat.lastSend(this.#siteId, thread)
    const held = last && last.state !== 'uncertain' ? readCursor(last.cursor) : undefined
    return held && followUp(request, held, this.#site)
  }

  #send(request: GenerateOptions, thread: string, { conversation, text, cursor }: Outgoing) {
    const thinking = request.reasoningEffort !== THINKING_OFF
    return this.#chat.send({
      site: this.#siteId,
      thread,
      conversation,
      text,
      thinking,
      cursor: JSON.stringify(cursor),
    })
  }

  #failure(fault: ChatFault): LlmError {
    return new LlmError(describeFault(fault, this.#site.name), FAULT_CODES[fault.kind])
  }

  #unusableReply({ kind, message }: CallError): LlmError {
    const advice = 'Nothing in it was run. Send a message to try again, or reword the task.'
    return new LlmError(
      `${this.#site.name} was asked again twice, but ${message}. ${advice}`,
      `REPLY_${kind.toUpperCase()}`,
    )
  }
}

function asSummary(reply: Reply | CallError): Reply | CallError {
  if (reply instanceof CallError || reply.calls.length === 0) return reply
  return new CallError('malformed', 'it holds a call in place of the checkpoint text')
}
