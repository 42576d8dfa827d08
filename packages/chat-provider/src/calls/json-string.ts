import { CallError, truncated } from './call.ts'
import { matchAt, type Source } from './source.ts'

const STOPS: Record<string, RegExp> = { '"': /["\\]/g, "'": /['\\]/g, '“': /[“”\\]/g, '”': /[“”\\]/g }
const ESCAPES: Record<string, string> = {
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  '/': '/',
  '\\': '\\',
  '"': '"',
}

const KEY = String.raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[“”][^”\n]{0,200}”|\w{1,200})\s*[:：]`
const CALL_END = String.raw`<\/?[|｜]|<\/\w*(?:call|invoke|function)|\x60{3}`
/** What may follow a string that is a member's value, and one that is an array's item. */
const AFTER_MEMBER = new RegExp(String.raw`\s*(?:[,，]\s*(?:${KEY}|[{}\]]|$)|[}\]]|${CALL_END}|$)`, 'y')
const AFTER_ITEM = /\s*(?:[,，\]]|$)/y
const LAST_IN_CALL = new RegExp(String.raw`(?:\s*[}\]]){1,8}\s*(?:${CALL_END}|$)`, 'y')
const INNER_KEY = /(\w{1,100})"\s*:/y

export type StringPlace = 'key' | 'member' | 'item'

export const startsString = (source: Source) => Object.hasOwn(STOPS, source.text.charAt(source.at))

const unclearEnd = () => new CallError('ambiguous', 'a string has unescaped quotes, so its end is unclear')

/**
 * Reads a string whose line breaks, backslashes or inner quotes may lack their escapes.
 * Inner quotes must come in pairs. Keys seen among them go to `innerKeys`: if one is a parameter of the tool,
 * the string might have ended there.
 */
export function readString(source: Source, place: StringPlace, innerKeys: Set<string>): string {
  const { text } = source
  const opener = text.charAt(source.at++)
  const stops = STOPS[opener]!
  const escapes = { legal: false, illegal: false }
  let innerQuotes = 0
  let value = ''

  for (;;) {
    const stop = matchAt(stops, text, source.at)
    if (!stop) throw truncated()
    value += text.slice(source.at, stop.index)
    source.at = stop.index + 1

    if (stop[0] === '\\') {
      const character = readEscape(source, opener)
      escapes[character === undefined ? 'illegal' : 'legal'] = true
      value += character ?? '\\'
      continue
    }
    const paired = innerQuotes % 2 === 0
    if (place === 'key' || (paired && source.peek(place === 'member' ? AFTER_MEMBER : AFTER_ITEM))) break
    if (source.peek(LAST_IN_CALL)) throw unclearEnd()
    const key = source.peek(INNER_KEY)?.[1]
    if (key) innerKeys.add(key)
    innerQuotes++
    value += stop[0]
  }

  if (escapes.legal && escapes.illegal) {
    throw new CallError(
      'ambiguous',
      'a string mixes JSON escapes with bare backslashes; write each backslash as \\\\',
    )
  }
  return value
}

/** Reads what follows a backslash, if JSON gives it a meaning. */
function readEscape(source: Source, opener: string): string | undefined {
  const next = source.text.charAt(source.at)
  const character = next === opener ? next : ESCAPES[next]
  if (character !== undefined) {
    source.at++
    return character
  }
  const code = source.take(/u([\da-fA-F]{4})/y)?.[1]
  return code && String.fromCharCode(Number.parseInt(code, 16))
}
