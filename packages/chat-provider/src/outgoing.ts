import { contentHasImage, type GenerateOptions, LlmError, type Message } from '@deepseek-ai/dsh-llm'
import { z } from 'zod'
import type { SiteModels } from '../../../src/sites/site-models.ts'
import { type Cursor, cursorOf, historyDigest } from './cursor.ts'
import { describeFault, FAULT_CODES } from './faults.ts'
import { briefing, rebriefing } from './prompt/briefing.ts'
import { callFormat } from './prompt/dialects.ts'
import { fit, SEPARATOR } from './prompt/fit.ts'
import { frame, defuse, note } from './prompt/frames.ts'
import { entriesOf, type Entry } from './prompt/transcript.ts'
import { estimateTokens } from './tokens.ts'

/** One message for the site. */
export interface Outgoing {
  conversation: 'continue' | 'new'
  text: string
  cursor: Cursor
}

/** Stored by dsh with each reply that ran to its end: the conversation's size after it. */
export const ReplyState = z.object({ response: z.object({ tokens: z.number() }) })

const REPLAYED =
  'This session began in another conversation. Its history follows, with your own replies in dsh:assistant. Those calls have already run. Go on from the end.'
const INTERRUPTED = 'Your last reply was interrupted or could not be used, and none of its calls ran.'

/** The message that starts a conversation, with the history so far. */
export function opening(request: GenerateOptions, site: SiteModels): Outgoing {
  const entries = entriesOf(request.messages, site.dialect)
  const head = briefing(request, site.dialect)
  if (entries.some((entry) => entry.speaker === 'assistant')) head.push(note(REPLAYED))
  return outgoing('new', compose(head, entries, site), { ...cursorOf(request), tokens: 0, asked: 0 })
}

/** What is new since `held`, or nothing if the conversation is no longer this history. */
export function followUp(request: GenerateOptions, held: Cursor, site: SiteModels): Outgoing | undefined {
  if (held.model !== request.model) return undefined
  const next = request.messages[held.count]
  const reply = next?.source.kind === 'model' && next.source.provider === request.provider ? next : undefined
  const news = newsSince(request, held, held.count + (reply ? 1 : 0))
  if (!news) return undefined

  const state = ReplyState.safeParse(reply?.source.kind === 'model' && reply.source.replayState).data
  const head = rebriefing(request, held.briefed, site.dialect)
  if (!state && request.purpose !== 'compaction') head.unshift(note(INTERRUPTED))
  // With nothing new, dsh is retrying a step whose message is already there.
  if (news.length === 0) head.push(note('Reply again.'))
  return outgoing('continue', compose(head, entriesOf(news, site.dialect, reply), site), {
    ...cursorOf(request),
    tokens: state?.response.tokens ?? held.tokens + estimateTokens(JSON.stringify(reply?.content ?? '')),
    asked: news.length === 0 ? held.asked + 1 : 0,
  })
}

function newsSince(
  { messages, purpose }: GenerateOptions,
  held: Cursor,
  heldCount: number,
): Message[] | undefined {
  // A compaction request is the head of the history, perhaps just pruned, and then its instruction.
  if (purpose === 'compaction' && messages[0]?.id === held.firstId && messages.length - 1 <= heldCount) {
    return messages.slice(-1)
  }
  if (historyDigest(messages, held.count) !== held.digest) return undefined
  const news = messages.slice(heldCount)
  return news.some((message) => message.role === 'assistant') ? undefined : news
}

/** Asks again for the reply to `sent`, which left the conversation at `tokens`. */
export function correction(
  sent: Outgoing,
  tokens: number,
  problem: string,
  site: SiteModels | undefined,
): Outgoing {
  const format = site
    ? `\n${callFormat(site.dialect)}\nIf you need no tool, give your answer as plain text.`
    : ''
  const text = frame(
    'note',
    `Nothing in your last reply was run: ${defuse(problem)}. Reply again in full.${format}`,
  )
  return outgoing('continue', text, { ...sent.cursor, tokens, asked: sent.cursor.asked + 1 })
}

/** Refuses an image that was just given. An older one is left out with a remark, or the session could never go on. */
export function refuseNewImage({ messages }: GenerateOptions, site: SiteModels): void {
  const latest = messages.findLast(
    (message) => message.role === 'assistant' || message.source.kind === 'user',
  )
  if (latest && contentHasImage(latest.content)) {
    const message = `The ${site.name} tab does not accept image input. Send the message without the image, or choose another model.`
    throw new LlmError(message, 'UNSUPPORTED_CONTENT')
  }
}

function compose(head: string[], entries: Entry[], site: SiteModels): string {
  const body = fit(entries, site.messageLimit - head.join(SEPARATOR).length)
  if (!body) {
    const detail = `the limit is ${site.messageLimit} characters, with instructions and tools`
    throw new LlmError(describeFault({ kind: 'too_long', detail }, site.name), FAULT_CODES.too_long)
  }
  return [...head, ...body].join(SEPARATOR)
}

function outgoing(conversation: Outgoing['conversation'], text: string, before: Cursor): Outgoing {
  return {
    conversation,
    text: text.toWellFormed(),
    cursor: { ...before, tokens: before.tokens + estimateTokens(text) },
  }
}
