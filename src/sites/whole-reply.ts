import type { ChatFault, ReplyEvent } from '../protocol/chat.ts'

export interface WholeReply {
  thinking: string
  answer: string
  fault?: ChatFault
  conversationTokens?: number
}

/** What a reader is left with after all of a reply's events. */
export function wholeReply(events: Iterable<ReplyEvent>): WholeReply {
  const reply: WholeReply = { thinking: '', answer: '' }
  for (const event of events) {
    if (event.type === 'end') {
      reply.fault = event.fault
      reply.conversationTokens = event.conversationTokens
    } else if (event.type === 'replace') {
      reply.thinking = event.thinking
      reply.answer = event.answer
    } else {
      reply[event.type] += event.text
    }
  }
  return reply
}
