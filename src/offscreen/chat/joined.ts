import type { ReplyEvent } from '../../protocol/chat.ts'

/**
 * Joins neighbouring pieces of thinking, and of answer. Each event costs a trip to the host, an entry in its log
 * and a redraw, so a burst of tokens that arrived together would otherwise fall behind the site.
 */
export function joined(events: ReplyEvent[]): ReplyEvent[] {
  const result: ReplyEvent[] = []
  for (const event of events) {
    const last = result.at(-1)
    if (last?.type === event.type && 'text' in last && 'text' in event) last.text += event.text
    else result.push({ ...event })
  }
  return result
}
