import { isObject } from '../../../../src/sites/json.ts'
import { type Call, CallError, missingName } from './call.ts'
import { JsonReader, parseJson } from './json.ts'
import type { Source } from './source.ts'
import type { Toolbox } from './toolbox.ts'

const NAME_KEYS = ['name', 'tool', 'tool_name']
const ARGUMENT_KEYS = ['arguments', 'parameters', 'args', 'params', 'input']
const WRAPPER_KEYS = ['tool_calls', 'tool_call', 'function_call', 'function']

const keyPattern = (keys: string[]) => String.raw`["“'](?:${keys.join('|')})["”']\s*[:：]`
/** A key that a call's JSON cannot do without. Text that has none is not worth parsing. */
export const CALL_KEY = new RegExp(keyPattern([...NAME_KEYS, 'arguments', 'tool_calls']))
const NAME_MEMBER = new RegExp(String.raw`${keyPattern(NAME_KEYS)}\s*["“']([\w.-]+)`)
const ARGUMENTS_MEMBER = new RegExp(
  String.raw`${keyPattern(['arguments'])}\s*["{｛]|${keyPattern(['tool_calls'])}`,
)

/** What the start of some JSON shows of a call, whether or not it parses. */
export function glance(json: string): { name: string | undefined; hasArguments: boolean } {
  return { name: NAME_MEMBER.exec(json)?.[1], hasArguments: ARGUMENTS_MEMBER.test(json) }
}

/** One object in the place of a call, with the parts that it has. */
export interface Envelope {
  name: string | undefined
  arguments: unknown
  keys: string[]
  innerKeys: Set<string>
}

/** Reads one JSON value and makes sure that the call does not go on after it. */
export function readJson(source: Source, fenceLength = 0): { value: unknown; innerKeys: Set<string> } {
  const start = source.at
  const reader = new JsonReader(source)
  const value = reader.value()
  if (fenceLength > 0 && closesFence(source.text.slice(start, source.at), fenceLength)) {
    throw new CallError('malformed', 'a call is split over two code blocks')
  }
  source.take(/[\s}\]]{0,40}[}\]]/y)
  if (source.peek(/[^\n<`{]{0,200}"|\s*(?:["“]|,\s*["“])/y)) {
    throw new CallError('ambiguous', "a call's JSON goes on after its closing brace")
  }
  return { value, innerKeys: reader.innerKeys }
}

/** Whether a line inside the JSON ends the fence around it, as against a block that the JSON itself opened. */
function closesFence(json: string, fenceLength: number): boolean {
  let inner = false
  for (const [, run = '', label] of json.matchAll(/^ {0,3}(`{3,})(\w?)/gm)) {
    if (run.length < fenceLength) continue
    if (!inner && !label) return true
    inner = !inner
  }
  return false
}

/** Reads the objects that follow one another here, opening arrays and wrappers. */
export function readEnvelopes(source: Source, fenceLength = 0): Envelope[] {
  const envelopes: Envelope[] = []
  const collect = (value: unknown, innerKeys: Set<string>): void => {
    if (Array.isArray(value)) return value.forEach((item) => collect(item, innerKeys))
    const members = isObject(value) ? value : {}
    const first = (keys: string[]) => keys.map((key) => members[key]).find((found) => found !== undefined)
    const wrapped = first(WRAPPER_KEYS)
    if (typeof wrapped === 'object' && wrapped !== null) return collect(wrapped, innerKeys)
    const name = first(NAME_KEYS)
    envelopes.push({
      name: typeof name === 'string' && name !== '' ? name : undefined,
      arguments: first(ARGUMENT_KEYS),
      keys: Object.keys(members),
      innerKeys,
    })
  }
  do {
    const { value, innerKeys } = readJson(source, fenceLength)
    collect(value, innerKeys)
  } while (source.take(/\s*(?:,\s*)?(?=\{)/y))
  return envelopes
}

export function callOf(envelope: Envelope, tools: Toolbox): Call {
  if (envelope.name === undefined) throw missingName()
  const given = envelope.arguments ?? {}
  const members = typeof given === 'string' ? parseJson(given) : given
  if (!isObject(members)) throw new CallError('malformed', "a call's arguments are not a JSON object")
  return tools.check({ name: envelope.name, arguments: members }, envelope.innerKeys)
}
