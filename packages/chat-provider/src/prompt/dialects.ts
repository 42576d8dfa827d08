import type { CallDialect } from '../../../../src/sites/site-models.ts'

/** `arguments` is JSON text. */
interface WrittenCall {
  name: string
  arguments: string
}

interface Dialect {
  write(calls: WrittenCall[]): string
  rule: string
}

export const DIALECTS: Record<CallDialect, Dialect> = {
  tokens: {
    write: (calls) =>
      `<｜tool▁calls▁begin｜>${calls
        .map((call) => `<｜tool▁call▁begin｜>${call.name}<｜tool▁sep｜>${call.arguments}<｜tool▁call▁end｜>`)
        .join('')}<｜tool▁calls▁end｜>`,
    rule: 'Repeat the inner part for more calls. Never put a real call in a code block.',
  },
  fence: {
    write: (calls) =>
      calls
        .map((call) => `\`\`\`json\n{"name":"${call.name}","arguments":${call.arguments}}\n\`\`\``)
        .join('\n'),
    rule: "Write one block for each call. Put a mere example in a text block. Do not use this site's own tools.",
  },
}

/** How to write a call, for the first message and for each correction. */
export function callFormat(dialect: CallDialect): string {
  const template = DIALECTS[dialect].write([{ name: 'TOOL_NAME', arguments: '{"key":"value"}' }])
  return `To use tools, end your answer (not your thinking) with:\n${template}\n${DIALECTS[dialect].rule} Arguments are strict JSON: escape quotes, backslashes and line breaks.`
}
