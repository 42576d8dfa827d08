import { readFile } from 'node:fs/promises'
import { messageOf } from '../src/protocol/errors.ts'
import { SITE_IDS, SITES } from '../src/sites/index.ts'
import { wholeReply } from '../src/sites/whole-reply.ts'
import { callerPath, refuse } from './command-line.ts'

const [name, file, ...extra] = process.argv.slice(2)
if (!name || !file || extra.length > 0) refuse('Usage: npm run -s decode -- SITE FILE')
const site = SITE_IDS.find((id) => id === name)
if (!site) refuse(`There is no site "${name}". The sites are: ${SITE_IDS.join(', ')}.`)

const text = await readFile(callerPath(file))
  .then((bytes) => new TextDecoder('utf-8', { fatal: true }).decode(bytes, { stream: true }))
  .catch((error: unknown) => refuse(`Cannot read ${file} as UTF-8 text: ${messageOf(error)}`))

const decoder = SITES[site].createDecoder()
const { thinking, answer, fault, conversationTokens } = wholeReply([
  ...decoder.push(text),
  ...decoder.finish(),
])
if (fault?.detail) console.error(fault.detail)
console.log(
  JSON.stringify({
    thinking,
    answer,
    end: fault ? 'error' : 'finished',
    error: fault && { kind: fault.kind, code: fault.code, until: fault.until },
    conversation_tokens: conversationTokens,
  }),
)
