// Reads `{id, site, thinking, reply}` lines, and prints `{id, calls, text}` or `{id, error}` for each.
import { text } from 'node:stream/consumers'
import { z } from 'zod'
import { CallError } from '../packages/chat-provider/src/calls/call.ts'
import { ReplyParser } from '../packages/chat-provider/src/calls/reply-parser.ts'
import { Toolbox } from '../packages/chat-provider/src/calls/toolbox.ts'
import { messageOf } from '../src/protocol/errors.ts'
import { CALL_DIALECTS } from '../src/sites/models.ts'
import { coreToolSchemas } from './dsh-tools.ts'

const Case = z.object({
  id: z.union([z.string(), z.number()]),
  site: z.enum(Object.keys(CALL_DIALECTS) as (keyof typeof CALL_DIALECTS)[]),
  thinking: z.string().nullish(),
  reply: z.string(),
})
const tools = new Toolbox(await coreToolSchemas())

function resultOf({ id, site, thinking, reply }: z.infer<typeof Case>) {
  const parser = new ReplyParser(tools, CALL_DIALECTS[site])
  parser.push(reply)
  const result = parser.end(thinking ?? '')
  return result instanceof CallError ? { id, error: result.kind } : { id, ...result }
}

for (const [index, line] of (await text(process.stdin)).split('\n').entries()) {
  if (line.trim() === '') continue
  try {
    console.log(JSON.stringify(resultOf(Case.parse(JSON.parse(line.trim())))))
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
    console.error(`parse-reply: line ${index + 1} is not a case: ${cause}`)
    process.exitCode = 1
  }
}
