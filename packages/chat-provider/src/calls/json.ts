import { CallError, setOnce, truncated } from './call.ts'
import { readString, startsString, type StringPlace } from './json-string.ts'
import { Source } from './source.ts'
import { isCutTag, tagAt } from './tags.ts'

const MAX_DEPTH = 200
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y
const WORDS: Record<string, unknown> = {
  true: true,
  false: false,
  null: null,
  True: true,
  False: false,
  None: null,
}

/** Reads JSON as models write it. It mends only the damage that has a single reading, and never a cut. */
export class JsonReader {
  /** See `readString`. */
  readonly innerKeys = new Set<string>()
  readonly #source: Source

  constructor(source: Source) {
    this.#source = source
  }

  value(place: StringPlace = 'item', depth = 0): unknown {
    const source = this.#source
    if (depth > MAX_DEPTH) throw new CallError('malformed', `a call nests deeper than ${MAX_DEPTH} levels`)
    source.skipSpace()
    if (startsString(source)) return readString(source, place, this.innerKeys)
    if (source.take(/[{｛]/y)) return this.#object(depth)
    if (source.take(/\[/y)) return this.#array(depth)
    const number = source.take(NUMBER)
    if (number) return Number(number[0])
    const word = source.take(/true|false|null|True|False|None/y)
    if (word) return WORDS[word[0]]
    throw this.#unexpected()
  }

  #object(depth: number): Record<string, unknown> {
    const source = this.#source
    const members = new Map<string, unknown>()
    while (!source.take(/\s*(?:[,，]\s*)?[}｝]/y) && !(members.size > 0 && this.#lostBrace())) {
      if (members.size > 0 && !source.take(/\s*[,，]/y)) throw this.#unexpected()
      source.skipSpace()
      const key = startsString(source) ? readString(source, 'key', this.innerKeys) : source.take(/\w+/y)?.[0]
      if (key === undefined || !source.take(/\s*[:：]/y)) throw this.#unexpected()
      setOnce(members, key, this.value('member', depth + 1))
    }
    return Object.fromEntries(members)
  }

  /** The next item, the end of the array or the end of the call shows that the object was over, and not cut. */
  #lostBrace(): boolean {
    const source = this.#source
    if (source.peek(/\s*(?:,\s*\{|\]|```)/y)) return true
    source.skipSpace()
    return tagAt(source.text, source.at)?.kind === 'close'
  }

  #array(depth: number): unknown[] {
    const source = this.#source
    const items: unknown[] = []
    while (!source.take(/\s*(?:[,，]\s*)?\]/y)) {
      if (items.length > 0 && !source.take(/\s*[,，]/y)) throw this.#unexpected()
      items.push(this.value('item', depth + 1))
    }
    return items
  }

  #unexpected(): CallError {
    const source = this.#source
    source.skipSpace()
    if (source.peek(/[\w.+-]*$/y) || isCutTag(source.text, source.at)) return truncated()
    const near = JSON.stringify(source.text.slice(source.at, source.at + 30))
    return new CallError('malformed', `a call's JSON is broken at ${near}`)
  }
}

/** The value of a text that must be JSON from end to end. */
export function parseJson(text: string): unknown {
  const source = new Source(text)
  const reader = new JsonReader(source)
  const value = reader.value()
  source.skipSpace()
  if (!source.done || reader.innerKeys.size > 0)
    throw new CallError('malformed', 'an argument is not valid JSON')
  return value
}
