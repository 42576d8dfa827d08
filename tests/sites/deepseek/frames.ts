import type { Reply } from '../script.ts'

export const event = (name: string, data: unknown): string => `event: ${name}\n${frame(data)}`

export const frame = (data: unknown): string => `data: ${JSON.stringify(data)}\n\n`

export const status = (value: string): string => frame({ p: 'response/status', o: 'SET', v: value })

export const closing = (click: 'none' | 'retry'): string =>
  event('close', { click_behavior: click, auto_resume: false })

export const hint = (reason: string, content: string, clear: boolean): string =>
  event('hint', { type: 'error', content, clear_response: clear, finish_reason: reason })

/** The reply's text, then its calls in the model's own template. */
export function answerOf({ text = '', calls = [] }: Reply): string {
  if (calls.length === 0) return text
  const written = calls.map(
    (call) =>
      `<｜tool▁call▁begin｜>${call.name}<｜tool▁sep｜>${JSON.stringify(call.arguments)}<｜tool▁call▁end｜>`,
  )
  return `${text && `${text}\n\n`}<｜tool▁calls▁begin｜>${written.join('')}<｜tool▁calls▁end｜>`
}

/** Turns tokens into frames: the first is in the snapshot, and most of the others are bare. */
export class TokenFrames {
  readonly #response: object
  #type?: string
  #fragments = 0
  /** What the next patch must restate before bare frames can follow it. */
  #restate: { p?: string; o?: string } = {}

  /** `response` holds the snapshot's fields, other than its fragments. */
  constructor(response: object) {
    this.#response = response
  }

  /** The snapshot of a reply without text, unless a token has already carried it. */
  ensureSnapshot(): string {
    return this.#type ? '' : this.next('RESPONSE', '')
  }

  next(type: 'THINK' | 'RESPONSE', token: string): string {
    if (type === this.#type) {
      const patch = frame({ ...this.#restate, v: token })
      this.#restate = {}
      return patch
    }
    const isFirst = this.#type === undefined
    const fragments = [{ id: ++this.#fragments, type, content: token, references: [], stage_id: 1 }]
    this.#type = type
    this.#restate = { p: 'response/fragments/-1/content', o: isFirst ? 'APPEND' : undefined }
    if (isFirst) return frame({ v: { response: { ...this.#response, fragments } } })
    return (
      frame({ p: 'response/fragments/-1/elapsed_secs', o: 'SET', v: 0.61 }) +
      frame({ p: 'response/fragments', o: 'APPEND', v: fragments })
    )
  }
}
