import type { StreamChunk } from '@deepseek-ai/dsh-llm'
import type { ChatFault, ReplyEvent } from '../../../src/protocol/chat.ts'
import { messageOf } from '../../../src/protocol/errors.ts'
import type { Blocks } from './blocks.ts'
import type { CallError } from './calls/call.ts'
import type { Reply } from './calls/parse.ts'
import type { ReplyParser } from './calls/reply-parser.ts'
import { estimateTokens } from './tokens.ts'

export type Outcome =
  | { fault: ChatFault }
  | { reply: Reply | CallError; replyTokens: number; conversationTokens: number | undefined }

/** The events of one send. A broken link to the tab ends them with a fault, and an abort cancels the send. */
export async function* eventsOf(
  send: () => Promise<ReadableStream<ReplyEvent>>,
  signal: AbortSignal | undefined,
): AsyncGenerator<ReplyEvent> {
  try {
    signal?.throwIfAborted()
    yield* (await send()).pipeThrough(new TransformStream<ReplyEvent, ReplyEvent>(), { signal })
  } catch (error) {
    signal?.throwIfAborted()
    yield { type: 'end', fault: { kind: 'tab_lost', detail: messageOf(error) } }
  }
}

/** Shows a reply's thinking and prose as they come, and returns how it ended. */
export async function* relay(
  events: AsyncIterable<ReplyEvent>,
  blocks: Blocks,
  newParser: () => ReplyParser,
): AsyncGenerator<StreamChunk, Outcome> {
  let parser = newParser()
  let thinking = ''
  let answer = ''
  let end: Extract<ReplyEvent, { type: 'end' }> = { type: 'end', fault: { kind: 'cut' } }

  // The stream is read to its close: leaving at `end` would cancel it, which means Stop to the tab.
  for await (const event of events) {
    switch (event.type) {
      case 'thinking':
        thinking += event.text
        yield* blocks.append('reasoning', event.text)
        break
      case 'answer':
        answer += event.text
        yield* blocks.append('text', parser.push(event.text))
        break
      case 'replace':
        ;({ thinking, answer } = event)
        parser = newParser()
        yield* blocks.set('reasoning', thinking)
        yield* blocks.set('text', parser.push(answer))
        break
      case 'end':
        end = event
    }
  }
  yield* blocks.close('reasoning')
  if (end.fault) return { fault: end.fault }
  return {
    reply: parser.end(thinking),
    replyTokens: estimateTokens(thinking + answer),
    conversationTokens: end.conversationTokens,
  }
}
