import type { Chat, ChatFault, ChatRequest, JournalEntry, ReplyEvent } from '../../../src/protocol/chat.ts'

/** What the site does with one message. */
export interface Scripted {
  events: ReplyEvent[]
  /** What the journal says afterwards. `refused` puts its previous entry back. */
  state: JournalEntry['state'] | 'refused'
  /** The stream stays open until it is cancelled. */
  hangs?: boolean
}

export const answer = (text: string, thinking = '', conversationTokens?: number): Scripted => ({
  state: 'answered',
  events: [
    { type: 'thinking', text: thinking },
    ...(text.match(text.length < 1000 ? /[^]{1,7}/g : /[^]+/g) ?? []).map((piece) => ({
      type: 'answer' as const,
      text: piece,
    })),
    { type: 'end', conversationTokens },
  ],
})

export const refusal = (fault: ChatFault): Scripted => ({
  state: 'refused',
  events: [{ type: 'end', fault }],
})

/** A broker whose site follows a script, one entry for each send. */
export class FakeChat implements Chat {
  readonly sends: ChatRequest[] = []
  readonly journal = new Map<string, JournalEntry>()
  readonly script: Scripted[]
  cancelled = 0

  constructor(script: Scripted[]) {
    this.script = script
  }

  async send(request: ChatRequest): Promise<ReadableStream<ReplyEvent>> {
    this.sends.push(request)
    const next = this.script.shift()
    if (!next) throw new Error('The script has no reply left.')
    if (next.state !== 'refused')
      this.journal.set(request.thread, { cursor: request.cursor, state: next.state })
    return new ReadableStream({
      start: (controller) => {
        for (const event of next.events) controller.enqueue(event)
        if (!next.hangs) controller.close()
      },
      cancel: () => {
        this.cancelled++
      },
    })
  }

  async lastSend(_site: string, thread: string): Promise<JournalEntry | undefined> {
    return this.journal.get(thread)
  }
}
