import { isObject } from '../../../../src/sites/json.ts'
import { type Call, CallError, missingName, truncated } from './call.ts'
import { callOf, readEnvelopes, readJson } from './json-calls.ts'
import { readParameters } from './parameters.ts'
import type { Source } from './source.ts'
import { isCutTag, type Tag, tagAt } from './tags.ts'
import type { Toolbox } from './toolbox.ts'

/** Kimi writes `functions.read:0`. */
const NAME = /\s*(?:functions\.)?([\w.-]+)(?::\d+)?/y
const FENCE_START = /\s*`{3,}\w*/y
const FENCE_END = /\s*`{3,}/y

/** Reads from a marker to the end of the call that it starts. */
export function readTaggedCalls(source: Source, tools: Toolbox): Call[] {
  let tag = peekTag(source)
  while (tag?.kind === 'open') {
    source.at = tag.end
    tag = peekTag(source)
  }
  if (tag?.kind === 'invoke' && tag.name) {
    source.at = tag.end
    return [readArguments(source, tag.name, tools)]
  }
  if (tag?.kind === 'invoke' || tag?.kind === 'parameter' || tag?.kind === 'separator') throw missingName()
  if (tag) throw new CallError('malformed', 'a closing marker has no call before it')

  if (source.peek(/(?:`{3,}\w*\s*)?[[{｛]/y)) {
    return unfenced(source, () => readEnvelopes(source)).map((envelope) => callOf(envelope, tools))
  }
  return [readArguments(source, readName(source), tools)]
}

/** Skips the markers that end a call. Models repeat, mangle and mix them, and none of that changes the call. */
export function skipClosers(source: Source): void {
  for (;;) {
    const before = source.at
    source.skipSpace()
    const tag = tagAt(source.text, source.at)
    const closes =
      tag?.kind === 'close' ||
      tag?.kind === 'parameter-end' ||
      (tag?.kind === 'invoke' && isBareCloser(source, tag))
    if (closes) source.at = tag.end
    else if (tag || !source.take(/<\/[\w▁|｜ ]{0,40}>/y)) {
      source.at = before
      return
    }
  }
}

/** An `invoke` with no name and no parameters after it is a closer that lost its slash. */
function isBareCloser(source: Source, tag: Tag): boolean {
  const next = source.text.indexOf('<', tag.end)
  return !tag.name && tagAt(source.text, next)?.kind !== 'parameter'
}

/** The marker that comes next, in a place where the call cannot be over yet. */
function peekTag(source: Source): Tag | undefined {
  source.skipSpace()
  if (source.done || isCutTag(source.text, source.at)) throw truncated()
  return tagAt(source.text, source.at)
}

function readName(source: Source): string {
  const name = source.take(NAME)?.[1]
  if (name === undefined) throw missingName()
  const separator = peekTag(source)
  if (separator?.kind !== 'separator') return name
  source.at = separator.end
  // DeepSeek's older template has the word `function` here, and the name after the separator.
  return name === 'function' ? (source.take(NAME)?.[1] ?? name) : name
}

function readArguments(source: Source, name: string, tools: Toolbox): Call {
  if (peekTag(source) || !source.peek(/[`{｛]/y)) return readParameters(source, name, tools)
  const { value, innerKeys } = unfenced(source, () => readJson(source))
  if (!isObject(value)) throw new CallError('malformed', "a call's arguments are not a JSON object")
  if (source.peek(/\s*\{/y)) throw new CallError('ambiguous', 'a call has two sets of arguments')
  return tools.check({ name, arguments: value }, innerKeys)
}

function unfenced<T>(source: Source, read: () => T): T {
  const fenced = source.take(FENCE_START)
  const result = read()
  if (fenced) source.take(FENCE_END)
  return result
}
