import { introducesExample } from './cues.ts'
import { CALL_KEY } from './json-calls.ts'
import { matchAt } from './source.ts'
import { isCutTag, MAX_TAG_LENGTH, type Tag, tagAt } from './tags.ts'

/** JSON that may be a call. */
export interface JsonSuspect {
  kind: 'json'
  start: number
  /** As much of the JSON as was looked at. */
  head: string
  /** Empty for JSON that stands by itself. */
  fence: string
}

/** A place where prose stops and a call may start. */
export type Suspect = { kind: 'tag' | 'result' | 'headless' } | JsonSuspect

/** How much text before `at` the scanner looks at. */
export const LOOK_BEHIND = 200
const MAX_CODE_SPAN = 4000
const BARE_JSON_HEAD = 200

const TRIGGER = /[<`]|(?<=^ {0,3})[>{[]|(?<=^ {0,12})~/gm
const FENCE_OPENER = /(`{3,}|~{3,}) ?([\w+#.:-]{0,40})([^`\n]{0,200})(\n|$)?/y
const CALL_LABEL = /^$|^json|tool|call|action|mcp/i
const BARE_JSON = /(?:\[\s{0,20})?\{\s{0,20}["“']\w{1,40}["”'] ?[:：]/y
const BARE_JSON_START = /(?:\[\s{0,20})?(?:\{\s{0,20}(?:["“']\w{0,40}["”']? ?)?)?$/y
const XML_CALL_BODY = /\s{0,40}(?:[<{[`]|[\w.-]{1,100}(?:\n| {0,40}[<{]|$)|$)/y
const HEADLESS_STARTS = ['"name":', 'name":', '"arguments":', 'arguments":']

const MORE = Symbol('more text is needed')
/** Where prose goes on, or why it does not. */
type Step = number | Suspect | typeof MORE

/**
 * Walks prose up to the next thing that may be a call. Whatever Markdown marks as quoted (code spans, code blocks,
 * block quotes) is prose. It decides nothing that later text could change, so it can be given a growing reply.
 */
export class Scanner {
  text = ''
  /** Everything before this is prose. */
  at = 0
  /** No more text will come. */
  complete = false
  /** The fence of the code block that `at` is in. */
  fence = ''
  #inBlockQuote = false
  #started = false

  next(): Suspect | undefined {
    while (this.at < this.text.length) {
      const step = this.#step()
      if (step === MORE) return undefined
      if (typeof step !== 'number') return step
      this.at = step
    }
    return undefined
  }

  #step(): Step {
    if (!this.#started) return this.#start()
    if (this.fence) return this.#codeBlock()
    if (this.#inBlockQuote) return this.#blockQuote()
    const trigger = matchAt(TRIGGER, this.text, this.at)
    if (trigger?.index !== this.at) return trigger?.index ?? this.text.length
    switch (trigger[0]) {
      case '<':
        return this.#marker()
      case '>':
        return this.#blockQuote()
      case '`':
      case '~':
        return this.#code()
      default:
        return this.#bareJson()
    }
  }

  /** Whether the text so far stops at `end`, and might yet go on. */
  #open(end: number): boolean {
    return !this.complete && end >= this.text.length
  }

  #start(): Step {
    const space = matchAt(/\s+/y, this.text, this.at)
    if (space) return this.at + space[0].length
    const head = this.text.slice(this.at, this.at + 20)
    if (!this.complete && HEADLESS_STARTS.some((start) => start.startsWith(head))) return MORE
    this.#started = true
    return HEADLESS_STARTS.some((start) => head.startsWith(start)) ? { kind: 'headless' } : this.at
  }

  #blockQuote(): Step {
    const end = this.text.indexOf('\n', this.at)
    this.#inBlockQuote = end < 0
    return end < 0 ? this.text.length : end
  }

  #codeBlock(): Step {
    const line = this.#closingFence(this.at, this.fence)
    if (line === undefined) return this.text.length
    if (this.#open(line.end)) return line.start > this.at ? line.start : MORE
    this.fence = ''
    return line.end
  }

  /** The line that closes a fence, or the last line if it still might. */
  #closingFence(from: number, fence: string): { start: number; end: number } | undefined {
    const lines = /(?<=^[ \t]{0,40})(`+|~+)[ \t\r]*(?=\n|(?![^]))/gm
    for (let line = matchAt(lines, this.text, from); line; line = lines.exec(this.text)) {
      const end = line.index + line[0].length
      if (line[1]?.startsWith(fence) || this.#open(end)) return { start: line.index, end }
    }
    return undefined
  }

  #code(): Step {
    const run = matchAt(/`+|~+/y, this.text, this.at)![0]
    const runEnd = this.at + run.length
    if (this.#open(runEnd)) return MORE
    const opener = run.length >= 3 && matchAt(FENCE_OPENER, this.text, this.at)
    if (opener) {
      const [whole, , label = '', rest = '', lineEnd] = opener
      if (lineEnd !== '\n' && this.#open(this.at + whole.length)) return MORE
      const sameLine = /^\s*\{/.test(rest) && label !== '' && this.#startsLine()
      const body = this.at + whole.length - (sameLine ? rest.length + (lineEnd ?? '').length : 0)
      if (sameLine || (lineEnd !== undefined && (rest.trim() === '' || this.#startsLine()))) {
        const suspect = CALL_LABEL.test(label) && !this.#isExample() ? this.#fencedJson(body, run) : undefined
        if (suspect) return suspect
        if (lineEnd !== undefined) {
          this.fence = run
          return body
        }
      }
    }
    return run.startsWith('`') ? this.#codeSpan(run, runEnd) : runEnd
  }

  #codeSpan(run: string, from: number): Step {
    const ahead = this.text.slice(from, from + MAX_CODE_SPAN)
    for (const match of ahead.matchAll(/`+|\n/g)) {
      if (match[0] === '\n') return from
      const end = from + match.index + match[0].length
      if (match[0] === run) return this.#open(end) ? MORE : end
    }
    return this.#open(from + MAX_CODE_SPAN) ? MORE : from
  }

  #fencedJson(body: number, fence: string): Suspect | typeof MORE | undefined {
    const start = body + matchAt(/\s*/y, this.text, body)![0].length
    if (this.#open(start)) return MORE
    if (!matchAt(/[[{｛]/y, this.text, start)) return undefined
    const end = this.#closingFence(start, fence)
    if (this.#open(end?.end ?? Infinity)) return MORE
    const head = this.text.slice(start, end?.start)
    return CALL_KEY.test(head) || !end ? { kind: 'json', start, head, fence } : undefined
  }

  #bareJson(): Step {
    if (!matchAt(BARE_JSON, this.text, this.at)) {
      return !this.complete && matchAt(BARE_JSON_START, this.text, this.at) ? MORE : this.at + 1
    }
    const head = this.text.slice(this.at, this.at + BARE_JSON_HEAD)
    if (CALL_KEY.test(head) && !this.#isExample()) return { kind: 'json', start: this.at, head, fence: '' }
    return this.#open(this.at + BARE_JSON_HEAD) ? MORE : this.at + 1
  }

  #marker(): Step {
    const { text, at } = this
    const tag = tagAt(text, at)
    if (tag) return this.#tag(tag)
    if (this.complete) return isCutTag(text, at) ? { kind: 'tag' } : at + 1
    const unfinished =
      this.#open(at + MAX_TAG_LENGTH) && matchAt(/<(?:\/? ?|\/?(?: ?[|｜]|\w)[^<>\n]*\s*)$/y, text, at)
    return unfinished ? MORE : at + 1
  }

  #tag(tag: Tag): Step {
    if (tag.kind === 'result')
      return tag.family !== 'xml' || this.#startsLine() ? { kind: 'result' } : tag.end
    if (tag.family === 'xml') {
      if (tag.kind !== 'open' && !(tag.kind === 'invoke' && tag.name)) return tag.end
      const body = matchAt(XML_CALL_BODY, this.text, tag.end)
      if (this.#open(tag.end + (body?.[0].length ?? 150))) return MORE
      if (!body) return tag.end
    }
    return this.#isExample() ? this.#exampleEnd() : { kind: 'tag' }
  }

  /** An example outside a code block runs to the end of its paragraph. */
  #exampleEnd(): Step {
    const end = this.text.indexOf('\n\n', this.at)
    return end >= 0 ? end : this.complete ? this.text.length : MORE
  }

  #startsLine(): boolean {
    return matchAt(/(?<=^[ \t]{0,40})/my, this.text, this.at) !== null
  }

  #isExample(): boolean {
    return introducesExample(this.text.slice(Math.max(0, this.at - LOOK_BEHIND), this.at))
  }
}
