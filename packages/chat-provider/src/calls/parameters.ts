import { type Call, CallError, quoted, setOnce, truncated } from './call.ts'
import { parseJson } from './json.ts'
import type { Source } from './source.ts'
import { nextTag, type Tag, tagAt } from './tags.ts'
import type { Toolbox } from './toolbox.ts'

const unclearEnd = () => new CallError('ambiguous', 'a value holds call markers, so its end is unclear')

/** Reads a call whose arguments are one element each, up to the marker that ends the call. */
export function readParameters(source: Source, tool: string, tools: Toolbox): Call {
  const members = new Map<string, unknown>()
  for (;;) {
    source.skipSpace()
    const tag = tagAt(source.text, source.at)
    if (tag?.kind !== 'parameter') {
      if (hasStrayCloser(source)) throw unclearEnd()
      if (tag) return tools.check({ name: tool, arguments: Object.fromEntries(members) })
      throw nextTag(source.text, source.at)
        ? new CallError('malformed', 'a call holds text outside its parameters')
        : truncated()
    }
    if (!tag.name) throw new CallError('malformed', 'a parameter has no name')

    source.at = tag.end
    const text = readCdata(source) ?? readRaw(source, tag)
    setOnce(members, tag.name, valueOf(text, tag, tools.parameter(tool, tag.name)?.type))
  }
}

/** Whether a value is closed again before another starts: then the earlier closer may have been content. */
function hasStrayCloser({ text, at }: Source): boolean {
  let gapStart = at
  let textBetween = false
  for (let next = nextTag(text, at); next; next = nextTag(text, gapStart)) {
    const [tag, start] = next
    textBetween ||= text.slice(gapStart, start).trim() !== ''
    if (tag.kind === 'parameter-end' && (textBetween || !tag.nameless)) return true
    if (tag.kind !== 'close' && tag.kind !== 'parameter-end') return false
    gapStart = tag.end
  }
  return false
}

function readCdata(source: Source): string | undefined {
  if (!source.take(/\s*<!\[CDATA\[/y)) return undefined
  let value = ''
  do {
    const end = source.text.indexOf(']]>', source.at)
    if (end < 0) throw truncated()
    value += source.text.slice(source.at, end)
    source.at = end + ']]>'.length
  } while (source.take(/<!\[CDATA\[/y))
  source.skipSpace()
  const closer = tagAt(source.text, source.at)
  if (closer?.kind === 'parameter-end') source.at = closer.end
  return value
}

/** A raw value ends at its own closer. Other dialects' markers are content. */
function readRaw(source: Source, opener: Tag): string {
  const { text, at: start } = source
  let callClosed = false
  for (let next = nextTag(text, start); next; next = nextTag(text, next[0].end)) {
    const [tag, at] = next
    if (tag.family !== opener.family) continue
    if (tag.kind === 'parameter-end') {
      source.at = tag.end
      const value = text.slice(start, at)
      return opener.framed ? value.replace(/^\r?\n/, '').replace(/\r?\n$/, '') : value
    }
    if (tag.kind === 'parameter' && tag.name) throw unclearEnd()
    if (tag.kind === 'close') callClosed = true
  }
  if (!callClosed) throw truncated()
  throw new CallError('malformed', `the parameter ${quoted(opener.name ?? '')} is not closed`)
}

/** The model's own `string` attribute decides whether a value is JSON, and else the tool's schema. */
function valueOf(text: string, tag: Tag, type: unknown): unknown {
  const isQuoted = tag.raw === false && text.trimStart().startsWith('"')
  if (tag.raw || (type === 'string' && !isQuoted)) return text
  try {
    return parseJson(text)
  } catch (error) {
    if (!(error instanceof CallError)) throw error
    if (tag.raw === undefined) return text
    throw new CallError('malformed', `the parameter ${quoted(tag.name ?? '')} is marked as JSON, but is not`)
  }
}
