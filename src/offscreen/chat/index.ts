import { z } from 'zod'
import type { Chat, ReplyEvent, SiteId, SiteSettings } from '../../protocol/chat.ts'
import { checked } from '../../protocol/checked.ts'
import { SITE_IDS } from '../../sites/index.ts'
import type { Records } from '../records.ts'
import { SiteQueue } from './site-queue.ts'

const MAX_THREAD_CHARS = 500
const MAX_CURSOR_CHARS = 1_000_000

const threadKey = z.object({ site: z.enum(SITE_IDS), thread: z.string().min(1).max(MAX_THREAD_CHARS) })

const chatRequest = threadKey.extend({
  conversation: z.enum(['continue', 'new']),
  text: z.string().regex(/\S/, 'Must not be blank'),
  thinking: z.boolean(),
  cursor: z.string().max(MAX_CURSOR_CHARS),
})

const INVALID = 'Invalid chat request:\n'

export interface ChatOptions {
  records: Records
  settings: (site: SiteId) => Promise<SiteSettings>
}

/** Create it once: it listens for the chat tabs' ports. Its methods may be offered to the sandbox as they are. */
export function createChat({ records, settings }: ChatOptions): Chat {
  const queues = new Map(SITE_IDS.map((site) => [site, new SiteQueue(site, records, () => settings(site))]))
  return {
    async send(unchecked) {
      const request = checked(chatRequest, unchecked, INVALID)
      const cancelled = new AbortController()
      return new ReadableStream<ReplyEvent>({
        start(reader) {
          const emit = (event: ReplyEvent): void => {
            if (cancelled.signal.aborted) return
            reader.enqueue(event)
            if (event.type === 'end') reader.close()
          }
          queues
            .get(request.site)!
            .send(request, emit, cancelled.signal)
            .catch((error: unknown) => reader.error(error))
        },
        cancel: () => cancelled.abort(),
      })
    },
    async lastSend(site, thread) {
      checked(threadKey, { site, thread }, INVALID)
      return queues.get(site)!.lastSend(thread)
    },
  }
}
