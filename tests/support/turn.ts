import type { ContentBlock } from '@deepseek-ai/dsh-llm'
import type { SessionEvent, TurnEndReason } from '@deepseek-ai/dsh-session'

export interface ToolRun {
  name: string
  text: string
  isError: boolean
  ms: number
}

/** What dsh's session log says of one turn. */
export interface Turn {
  reason: TurnEndReason
  /** The text of the turn's last assistant message. */
  answer: string
  tools: ToolRun[]
}

const textOf = (blocks: ContentBlock[]): string =>
  blocks.map((block) => (block.type === 'text' ? block.text : '')).join('')

/** Nothing, unless the turn has ended. */
export function summarise(events: SessionEvent[], turn: number): Turn | undefined {
  const calls = new Map<string, { name: string; time: number }>()
  const tools: ToolRun[] = []
  let answer = ''
  for (const event of events) {
    if (!('turn' in event.data) || event.data.turn !== turn) continue
    if (event.type === 'turn/end') return { reason: event.data.reason, answer, tools }
    if (event.type === 'assistant/message') answer = textOf(event.data.message.content)
    if (event.type === 'tool/call') calls.set(event.data.callId, { name: event.data.name, time: event.time })
    if (event.type === 'tool/result' && event.surfaceOp === 'append') {
      const [{ toolCallId, content, isError = false }] = event.data.message.content
      const { name, time } = calls.get(toolCallId)!
      tools.push({ name, text: textOf(content), isError, ms: event.time - time })
    }
  }
  return undefined
}
