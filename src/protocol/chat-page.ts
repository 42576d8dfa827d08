import { z } from 'zod'

/** The name of the runtime port that a site's content script opens to the broker. */
export const CHAT_PAGE_PORT = 'chat-page'

export interface Outgoing {
  text: string
  thinking: boolean
  /** The conversation to continue and the reply that it must end in, or null for a new one. */
  conversation: { path: string; lastReply: string } | null
}

/** From the broker to the page in the agent's tab. The page answers under the command's `id`. */
export type PageCommand =
  /** Answered by `view`. It is also the page's clock, since a hidden tab's own is throttled. */
  | { id: string; type: 'look' }
  | ({ id: string; type: 'send' } & Outgoing)
  /** Drops the send if its request has not left, and otherwise stops the reply. */
  | { id: string; type: 'stop' }

const path = z.string().max(2000)

const pageReport = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('view'),
    path,
    hasComposer: z.boolean(),
    hasMessages: z.boolean(),
    hasChallenge: z.boolean(),
  }),
  /** The message has not left the page, and now never will. */
  z.object({
    type: z.literal('unsent'),
    kind: z.enum(['page_changed', 'conversation_lost', 'too_long']),
    detail: z.string().max(500),
  }),
  /** The page's request left for the conversation at `path`. It comes again if the page retries. */
  z.object({ type: z.literal('requested'), path }),
  z.object({ type: z.literal('data'), text: z.string() }),
  /** The response is over. `status` is 0 when the network failed or the page aborted it. */
  z.object({ type: z.literal('closed'), status: z.int() }),
])

export type PageReport = z.infer<typeof pageReport>

export type PageView = Extract<PageReport, { type: 'view' }>

export const pageMessage = z.object({ id: z.string(), report: pageReport })
