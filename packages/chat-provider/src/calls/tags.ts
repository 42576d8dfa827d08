import { matchAt } from './source.ts'

/** A marker of any dialect, reduced to the part that it plays. */
export interface Tag {
  kind: 'open' | 'close' | 'separator' | 'invoke' | 'parameter' | 'parameter-end' | 'result'
  /** Only `xml` markers also occur in ordinary prose and files. */
  family: 'token' | 'dsml' | 'xml'
  end: number
  /** The tool of an `invoke`, or the key of a `parameter`. */
  name?: string
  /** DSML's `string` attribute: whether the value is raw text, as against JSON. */
  raw?: boolean
  /** Qwen puts a line break of its own on each side of a value. */
  framed?: boolean
  /** A DSML closer without a name ends whatever is open. */
  nameless?: boolean
}

/** No marker is longer, which bounds the work at each `<`. */
export const MAX_TAG_LENGTH = 400

const TOKEN = /<(\/?)[|｜]{1,2} ?(\/?[a-z][\w▁ /]{0,40})[|｜]{0,2}>/iy
const DSML =
  /<(\/?) ?[|｜]{1,2} ?(\/?)DSML ?[|｜]{0,2} ?(\/?)(\w{0,20})((?: [^<>|｜\n]{0,200})?)(?:[|｜]{0,2}>|[|｜]{1,2}(?=\s))/iy
const XML = /<(\/?)((?:dsh:)?\w{1,20})((?:[ =][^<>\n]{0,200})?)>/y
const ARGUMENT_KEY = /<arg_key>([^<>]{1,100})<\/arg_key>\s{0,40}<arg_value>/y

const TOKEN_KINDS: [RegExp, Tag['kind']][] = [
  [/^tool_(output|result|response)|^(observation|user|assistant|im_start)$/, 'result'],
  [/^tool_(sep|call_argument_begin)$/, 'separator'],
  [/^tool_calls?(_section)?_(begin|start)$/, 'open'],
  [/^tool_|^(end_of_sentence|im_end)$/, 'close'],
]
const WRAPPER = /^((tool|function)_?)?calls?$|^tool_use$/
const RESULT = /^((tool|function)_(result|response|output)s?|observation|dsh:\w+)$/

export function tagAt(text: string, at: number): Tag | undefined {
  if (text[at] !== '<') return undefined
  return dsmlAt(text, at) ?? tokenAt(text, at) ?? xmlAt(text, at)
}

/** The next marker from `from` on, and where it starts. */
export function nextTag(text: string, from: number): [Tag, number] | undefined {
  for (let at = text.indexOf('<', from); at >= 0; at = text.indexOf('<', at + 1)) {
    const tag = tagAt(text, at)
    if (tag) return [tag, at]
  }
  return undefined
}

/** Whether the text ends inside what can only have been a marker. */
export function isCutTag(text: string, at: number): boolean {
  return (
    text.length - at < MAX_TAG_LENGTH &&
    matchAt(/<\/?(?:｜[^<>\n]*|\|+(?:(?:tool|DSML)[^<>\n]*)?|tool_\w*|function=[\w-]*)\s*$/y, text, at) !==
      null
  )
}

function tokenAt(text: string, at: number): Tag | undefined {
  const match = matchAt(TOKEN, text, at)
  if (!match) return undefined
  const [whole, , body = ''] = match
  const word = body
    .toLowerCase()
    .split(/[▁_ /]/)
    .filter(Boolean)
    .join('_')
  const kind = TOKEN_KINDS.find(([pattern]) => pattern.test(word))?.[1]
  if (!kind) return undefined
  return {
    kind: kind === 'open' && whole.includes('/') ? 'close' : kind,
    family: 'token',
    end: at + whole.length,
  }
}

function dsmlAt(text: string, at: number): Tag | undefined {
  const match = matchAt(DSML, text, at)
  if (!match) return undefined
  const [whole, before, inside, after, word = '', attributes = ''] = match
  const closing = Boolean(before || inside || after)
  const fallback = word === '' ? 'parameter-end' : /result|output/.test(word) ? 'result' : 'close'
  const element = elementOf(word.toLowerCase(), closing, attributes) ?? { kind: fallback }
  return { ...element, family: 'dsml', nameless: word === '', end: at + whole.length }
}

function xmlAt(text: string, at: number): Tag | undefined {
  const pair = matchAt(ARGUMENT_KEY, text, at)
  if (pair) return { kind: 'parameter', family: 'xml', name: pair[1]?.trim(), end: at + pair[0].length }
  const match = matchAt(XML, text, at)
  if (!match) return undefined
  const [whole, slash, word = '', attributes = ''] = match
  const element = elementOf(word, slash === '/', attributes)
  return element && { ...element, family: 'xml', end: at + whole.length }
}

/** The element names that DSML and the XML dialects share. */
function elementOf(
  word: string,
  closing: boolean,
  attributes: string,
): Omit<Tag, 'family' | 'end'> | undefined {
  if (RESULT.test(word)) return { kind: 'result' }
  const isParameter = word === 'parameter' || word === 'arg_value'
  const isInvoke = word === 'invoke' || word === 'function'
  if (!isParameter && !isInvoke && !WRAPPER.test(word)) return undefined
  if (closing) return { kind: isParameter ? 'parameter-end' : 'close' }

  const name = /(?:^|\bname ?)= ?["'“]?([^\s"'”]+)/.exec(attributes)?.[1]
  if (!isParameter) return { kind: isInvoke || name ? 'invoke' : 'open', name }
  const raw = /\bstring ?= ?["'“]?(true|false)/.exec(attributes)?.[1]
  return {
    kind: 'parameter',
    name,
    raw: raw ? raw === 'true' : undefined,
    framed: attributes.startsWith('='),
  }
}
