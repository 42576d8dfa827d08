import type { ToolSchema } from '@deepseek-ai/dsh-llm'
import { isObject } from '../../../../src/sites/json.ts'

type Schema = Record<string, unknown>

/** A tool as an outline, which says all that its JSON schema does in fewer characters. */
export function describeTool({ name, description, parameters }: ToolSchema): string {
  const { type, lines } = outline(parameters, '')
  const head = type === 'object' ? [] : [`Arguments: ${type}`]
  const about = typeof parameters.description === 'string' ? [parameters.description] : []
  return [`## ${name}`, description, ...about, ...head, ...lines].join('\n')
}

/** A schema's type on one line, and the lines for its members. Keywords without a short form stay as JSON. */
function outline(schema: Schema, indent: string): { type: string; lines: string[] } {
  const { type, description: _, properties, required, items, enum: choices, ...rest } = schema
  if (rest.additionalProperties === false) delete rest.additionalProperties

  let written = Array.isArray(choices)
    ? choices.map((choice) => JSON.stringify(choice)).join('|')
    : typeName(type)
  let lines: string[] = []
  if (isObject(items)) {
    const item = outline(items, indent)
    written += ` of ${item.type}${typeof items.description === 'string' ? ` [${items.description}]` : ''}`
    lines = item.lines
  } else if (items !== undefined) {
    rest.items = items
  }
  for (const [key, value] of Object.entries(isObject(properties) ? properties : {})) {
    const member = isObject(value) ? value : {}
    const inner = outline(member, `${indent}  `)
    const optional = Array.isArray(required) && required.includes(key) ? '' : '?'
    const about = typeof member.description === 'string' ? `: ${member.description}` : ''
    lines.push(`${indent}- ${key}${optional} (${inner.type})${about}`, ...inner.lines)
  }
  return { type: Object.keys(rest).length > 0 ? `${written} ${JSON.stringify(rest)}` : written, lines }
}

function typeName(type: unknown): string {
  return typeof type === 'string' ? type : Array.isArray(type) ? type.join('|') : 'any'
}
