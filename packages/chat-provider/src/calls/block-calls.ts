import { isObject } from '../../../../src/sites/json.ts'
import type { CallDialect } from '../../../../src/sites/site-models.ts'
import { type Call, CallError, truncated } from './call.ts'
import { callOf, type Envelope, glance, readEnvelopes } from './json-calls.ts'
import type { JsonSuspect } from './scanner.ts'
import type { Source } from './source.ts'
import type { Toolbox } from './toolbox.ts'

/** The stand-in for a tool's name in an echoed template. */
const PLACEHOLDER = /^(?:[A-Z_]+|<.*>|\.{3}|tool_?name|工具名称?)$/
/** An object that stops before its first member is complete. */
const CUT_START = /^\{\s*(?:"\w*(?:"\s*(?::\s*(?:"[\w.-]*)?)?)?)?$/

/**
 * Whether JSON that names this tool is meant as a call. Where the fence is not the taught dialect, only a real
 * tool's name tells a slip from an answer about some other program's calls.
 */
function meansCall(name: string | undefined, tools: Toolbox, dialect: CallDialect): boolean {
  if (name === undefined) return dialect === 'fence'
  return tools.has(name) || (dialect === 'fence' && !PLACEHOLDER.test(name))
}

/** Reads JSON that stands in a fence or by itself. It gives no calls when that is ordinary data. */
export function readBlockCalls(
  source: Source,
  { start, head, fence }: JsonSuspect,
  tools: Toolbox,
  dialect: CallDialect,
): Call[] {
  const { name, hasArguments } = glance(head)
  const reachesEnd = start + head.length === source.text.length
  if (reachesEnd && dialect === 'fence' && CUT_START.test(head.trim())) throw truncated()
  const namesTool = name !== undefined && tools.has(name)
  if (!namesTool && !(hasArguments && meansCall(name, tools, dialect))) {
    source.at = start + 1
    return []
  }

  let envelopes: Envelope[]
  try {
    source.at = start
    envelopes = readEnvelopes(source, fence.length)
  } catch (error) {
    // Data with a tool's name and no arguments, such as a package.json with comments, need not be valid.
    const isData = error instanceof CallError && !hasArguments && !(reachesEnd && error.kind === 'truncated')
    if (isData) return []
    throw error
  }
  if (!envelopes.some((envelope) => isCall(envelope, tools, dialect))) return []
  // Where the fence is not taught, one in the middle of an answer is being shown and not used.
  if (dialect !== 'fence' && source.peek(/\s*`{3,}\s+[^\s`<]/y) && !/^\s*```/.test(source.text)) return []
  if (fence && !source.take(/\s*(?:`{3,}|~{3,}|`*\s*$)/y)) {
    throw new CallError('malformed', "a call's code block holds more than its JSON")
  }
  return envelopes.map((envelope) => callOf(envelope, tools))
}

function isCall({ name, arguments: given, keys }: Envelope, tools: Toolbox, dialect: CallDialect): boolean {
  if (keys.includes('arguments')) {
    const holdsObject = isObject(given) || (typeof given === 'string' && /^\s*\{/.test(given))
    return holdsObject ? meansCall(name, tools, dialect) : name !== undefined && tools.has(name)
  }
  if (name === undefined || !tools.has(name)) return false
  // `parameters` is also where a tool's definition keeps its schema.
  if (isObject(given)) return !('properties' in given)
  const others = keys.filter((key) => !tools.parameter(name, key))
  return dialect === 'fence' && others.length === 1
}
