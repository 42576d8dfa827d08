import type { Context } from '@deepseek-ai/cordis'
import type { StreamChunk } from '@deepseek-ai/dsh-llm'
import type {} from '@deepseek-ai/dsh-llm-retry/types'
import type {} from '@deepseek-ai/dsh-session'
import { FAULT_CODES } from './faults.ts'

/**
 * dsh's client hides the error of a turn that had a retry, so a mute after a rate limit would end the turn without
 * a word. In such a turn the failure is also streamed as text, which the client shows and the history does not keep.
 */
export function revealHiddenFailures(ctx: Context, providers: string[]): void {
  /** The sessions whose turn has had a retry, and whether more are to come. */
  const retried = new Map<string, { retriesLeft: boolean }>()

  ctx.on('session/event', (session, event) => {
    if (event.type === 'turn/end') retried.delete(session.id)
    if (event.type === 'llm/retry' && event.data.mode === 'normal') {
      retried.set(session.id, { retriesLeft: event.data.retry < event.data.maxRetries })
    }
  })
  ctx.on('llm/stream', ({ provider, sessionId, purpose }, next) => {
    const turn = sessionId && !purpose && providers.includes(provider) && retried.get(sessionId)
    return turn ? withFailureAsText(next(), turn.retriesLeft) : next()
  })
}

async function* withFailureAsText(
  chunks: AsyncIterable<StreamChunk>,
  retriesLeft: boolean,
): AsyncGenerator<StreamChunk> {
  let index = 0
  for await (const chunk of chunks) {
    if (chunk.type === 'block-start') index = chunk.index + 1
    const failure =
      chunk.type === 'finish' && chunk.reason.kind === 'error' ? chunk.reason.failure : undefined
    if (failure && !(retriesLeft && failure.code === FAULT_CODES.rate_limit)) {
      // Part of the message comes from the page, and must not act as Markdown.
      const text = failure.message.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>$~&]/g, '\\$&')
      yield { type: 'block-start', index, blockType: 'text' }
      yield { type: 'text-delta', index, text }
    }
    yield chunk
  }
}
