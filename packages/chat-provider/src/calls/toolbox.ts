import type { ToolSchema } from '@deepseek-ai/dsh-llm'
import { isObject } from '../../../../src/sites/json.ts'
import { type Call, CallError, quoted } from './call.ts'

/** The argument that only labels a call for the user. Models omit it, and a default can do no harm. */
const LABEL = 'description'

/** The live tools, as the parser asks about them. Types and values are left to dsh's own validation. */
export class Toolbox {
  readonly #parameters: Map<string, ToolSchema['parameters']>

  constructor(tools: readonly ToolSchema[]) {
    this.#parameters = new Map(tools.map((tool) => [tool.name, tool.parameters]))
  }

  has(tool: string): boolean {
    return this.#parameters.has(tool)
  }

  /** The schema of one parameter. */
  parameter(tool: string, key: string): Record<string, unknown> | undefined {
    const properties = this.#parameters.get(tool)?.properties
    const schema = isObject(properties) && Object.hasOwn(properties, key) ? properties[key] : undefined
    return isObject(schema) ? schema : undefined
  }

  #missing(call: Call): string[] {
    const required = this.#parameters.get(call.name)?.required
    return Array.isArray(required)
      ? required.filter((key: string) => isAbsent(call.arguments[key], this.parameter(call.name, key)))
      : []
  }

  /** Throws unless the call can be passed on. `innerKeys` are those that `readString` left inside strings. */
  check(call: Call, innerKeys: Iterable<string> = []): Call {
    if (!this.has(call.name))
      throw new CallError('unknown_tool', `there is no tool named ${quoted(call.name)}`)
    for (const key of innerKeys) {
      if (this.parameter(call.name, key)) {
        throw new CallError('ambiguous', `unescaped quotes leave it unclear where ${quoted(key)} starts`)
      }
    }
    const missing = this.#missing(call).find((key) => key !== LABEL)
    if (missing) throw new CallError('missing_argument', `the call to ${call.name} lacks ${quoted(missing)}`)
    for (const [key, value] of Object.entries(call.arguments)) {
      // "C:\temp\new" is valid JSON, but not for the path that was meant.
      if (/(path|dir)$/i.test(key) && typeof value === 'string' && /[\b\f\n\r\t]/.test(value.trim())) {
        throw new CallError(
          'ambiguous',
          `${quoted(key)} holds a control character; write each backslash as \\\\`,
        )
      }
    }
    return call
  }

  /** The call's arguments, with a label if the tool demands one and the model gave none. */
  labelled(call: Call): Call['arguments'] {
    return this.#missing(call).includes(LABEL)
      ? { ...call.arguments, [LABEL]: `Run ${call.name}` }
      : call.arguments
  }
}

const isAbsent = (value: unknown, schema: Record<string, unknown> | undefined) =>
  value === undefined || (value === null && schema?.type === 'string')
