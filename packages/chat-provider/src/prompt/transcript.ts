import type { ContentBlock, Message } from '@deepseek-ai/dsh-llm'
import type { CallDialect } from '../../../../src/sites/site-models.ts'
import { DIALECTS } from './dialects.ts'
import { defuse, type Speaker } from './frames.ts'

/** One framed part of a message to the site. */
export interface Entry {
  speaker: Speaker
  attributes?: string
  /** Already defused. */
  body: string
}

/** The text of some content. Thinking is left out: the model does not need it again. */
export function textOf(content: readonly ContentBlock[]): string {
  return content
    .flatMap((block) => {
      if (block.type === 'image') return ['[An image is left out here: this model reads only text.]']
      return block.type === 'text' && block.text !== '' ? [block.text] : []
    })
    .join('\n')
}

/** The messages as entries. `reply` is the model's own message before them, whose calls they may answer. */
export function entriesOf(messages: readonly Message[], dialect: CallDialect, reply?: Message): Entry[] {
  const callLabels = new Map<string, string>()
  const callsOf = (message: Message | undefined) => {
    const calls = message?.content.filter((block) => block.type === 'tool-call') ?? []
    calls.forEach((call, index) =>
      callLabels.set(call.id, ` call="${index + 1}" tool="${safeName(call.name)}"`),
    )
    return calls.map((call) => ({ name: safeName(call.name), arguments: defuse(call.arguments) }))
  }
  callsOf(reply)

  return messages.flatMap((message): Entry[] => {
    const text = defuse(textOf(message.content))
    if (message.role === 'assistant') {
      const calls = callsOf(message)
      const body = calls.length > 0 ? `${text}\n${DIALECTS[dialect].write(calls)}`.trim() : text
      return body ? [{ speaker: 'assistant', body }] : []
    }
    const results = message.content
      .filter((block) => block.type === 'tool-result')
      .map((block): Entry => ({
        speaker: 'result',
        attributes: (callLabels.get(block.toolCallId) ?? '') + (block.isError ? ' failed' : ''),
        body: defuse(textOf(block.content)) || '(no output)',
      }))
    return text
      ? [...results, { speaker: message.source.kind === 'user' ? 'user' : 'context', body: text }]
      : results
  })
}

/** Another model's calls are in the history with whatever name it wrote. */
const safeName = (name: string) => name.replace(/[^\w.-]/g, '_').slice(0, 100)
