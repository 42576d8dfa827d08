import type { CallDialect } from '../../../../src/sites/site-models.ts'
import { CallError } from './call.ts'
import { parseAnswer, type Reply } from './parse.ts'
import { LOOK_BEHIND, Scanner } from './scanner.ts'
import type { Toolbox } from './toolbox.ts'

/** Far above what a site generates in one reply. */
export const MAX_REPLY_LENGTH = 16_000_000

/** Some models think aloud at the start of the answer. That is thinking all the same. */
const THINK_START = '<think>'
const THINK_END = '</think>'

/** Reads one reply as it streams. Calls come only at the end, since a fault or a later line may still void them. */
export class ReplyParser {
  readonly #tools: Toolbox
  readonly #dialect: CallDialect
  readonly #scanner = new Scanner()
  #answer = ''
  /** From the first thing that may be a call, the rest waits for the end. */
  #holding = false
  #rescanAt = 0
  #shown = false
  #heldSpace = ''

  constructor(tools: Toolbox, dialect: CallDialect) {
    this.#tools = tools
    this.#dialect = dialect
  }

  /** Takes the next piece of the answer, and gives the prose that is now sure to be prose. */
  push(piece: string): string {
    this.#answer += piece
    if (this.#holding || this.#answer.length > MAX_REPLY_LENGTH) return ''
    const scanner = this.#scanner
    scanner.text += piece
    if (scanner.text.length < this.#rescanAt) return ''

    const from = scanner.at
    this.#holding = scanner.next() !== undefined
    const prose = scanner.text.slice(from, scanner.at)
    const drop = Math.max(0, scanner.at - LOOK_BEHIND)
    scanner.text = scanner.text.slice(drop)
    scanner.at -= drop
    // Undecided text is scanned again only once it has grown by a share of itself, which keeps the work linear.
    this.#rescanAt = scanner.text.length + Math.floor((scanner.text.length - scanner.at) / 16)
    return this.#trimmed(prose)
  }

  /** The whole reply, or why it cannot be used. Its text starts with all that `push` gave. */
  end(thinking: string): Reply | CallError {
    if (this.#answer.length > MAX_REPLY_LENGTH) {
      return new CallError('malformed', `the reply is longer than ${MAX_REPLY_LENGTH} characters`)
    }
    const [aloud, answer] = splitThinking(this.#answer)
    if (answer.trim() !== '') return this.#parse(answer)
    const draft = this.#parse(thinking + aloud)
    return draft instanceof CallError || draft.calls.length > 0
      ? new CallError('call_in_thinking', 'the call is only in the thinking, and the answer is empty')
      : new CallError('empty_reply', 'the answer is empty')
  }

  #parse(text: string): Reply | CallError {
    try {
      return parseAnswer(text, this.#tools, this.#dialect)
    } catch (error) {
      if (error instanceof CallError) return error
      throw error
    }
  }

  /** Drops white space before the first word, and keeps back that after the last. */
  #trimmed(prose: string): string {
    const words = prose.trimEnd()
    if (words === '') {
      this.#heldSpace += prose
      return ''
    }
    if (!this.#shown && words.trimStart().startsWith(THINK_START)) {
      this.#holding = true
      return ''
    }
    const shown = this.#shown ? this.#heldSpace + words : words.trimStart()
    this.#shown = true
    this.#heldSpace = prose.slice(words.length)
    return shown
  }
}

function splitThinking(answer: string): [thinking: string, answer: string] {
  if (!answer.trimStart().startsWith(THINK_START)) return ['', answer]
  const end = answer.indexOf(THINK_END)
  return end < 0 ? [answer, ''] : [answer.slice(0, end), answer.slice(end + THINK_END.length)]
}
