import type { CallDialect } from '../../../../src/sites/site-models.ts'
import { readBlockCalls } from './block-calls.ts'
import { type Call, CallError, truncated } from './call.ts'
import { inventedResultAt } from './cues.ts'
import { Scanner, type Suspect } from './scanner.ts'
import { Source } from './source.ts'
import { readTaggedCalls, skipClosers } from './tagged-calls.ts'
import { nextTag } from './tags.ts'
import type { Toolbox } from './toolbox.ts'

export interface Reply {
  calls: Call[]
  /** The prose to show, trimmed. */
  text: string
}

/** The end of a call's JSON and its closer, in a reply that opened neither. */
const ORPHAN_END = /\}\s{0,20}\}\s{0,20}(```|<\/tool_call>)$/

/** The true end of a string that was taken to end earlier. */
const STRING_TAIL = /"\s{0,20}\}[\s}]{0,20}(?:<\/|$)/

const headless = () => new CallError('malformed', 'the start of a call is missing')

/** Splits a complete answer into prose and calls. Throws a `CallError` if any call in it is in doubt. */
export function parseAnswer(answer: string, tools: Toolbox, dialect: CallDialect): Reply {
  const scanner = new Scanner()
  scanner.text = answer
  scanner.complete = true
  const calls: Call[] = []
  let text = ''
  let proseStart = 0

  for (;;) {
    const suspect = scanner.next()
    const prose = answer.slice(proseStart, scanner.at)
    if (calls.length > 0) {
      const invented = inventedResultAt(prose)
      const kept = prose.slice(0, invented)
      if (STRING_TAIL.test(kept))
        throw new CallError('ambiguous', "a call's JSON goes on after its closing brace")
      if (invented !== undefined || suspect?.kind === 'result') return { calls, text: (text + kept).trim() }
    }
    text += prose
    proseStart = scanner.at
    if (!suspect) break

    const source = new Source(answer, scanner.at)
    const found = readSuspect(source, suspect, tools, dialect)
    for (const call of found) calls.push(call)
    if (found.length > 0) {
      skipClosers(source)
      proseStart = source.at
    } else if (suspect.kind === 'json') {
      scanner.fence = suspect.fence
    }
    scanner.at = source.at
  }

  text = text.trim()
  checkEnding(text, scanner.fence !== '', dialect)
  return { calls, text }
}

/** Prose may still end like a call whose start was lost, or like the start of one. */
function checkEnding(text: string, inCodeBlock: boolean, dialect: CallDialect): void {
  const tail = text.slice(-60)
  const closer = ORPHAN_END.exec(tail)?.[1]
  if (closer && (closer === '```' ? inCodeBlock : !text.includes('<tool_call>'))) throw headless()
  if (!inCodeBlock) return
  if (dialect === 'fence' && tail.endsWith('```json')) throw truncated()
  if (endsWithClosingTag(tail))
    throw new CallError('ambiguous', 'a call stands in a code block that is never closed')
}

/** Moves `source` past the suspect, and gives the calls in it: none if it was prose after all. */
function readSuspect(source: Source, suspect: Suspect, tools: Toolbox, dialect: CallDialect): Call[] {
  if (suspect.kind === 'headless') throw headless()
  if (suspect.kind === 'result') throw new CallError('malformed', 'the reply makes up the result of a tool')
  try {
    return suspect.kind === 'json'
      ? readBlockCalls(source, suspect, tools, dialect)
      : readTaggedCalls(source, tools)
  } catch (error) {
    // If the model finished writing, what is left open is a mistake and not a cut.
    const tail = source.text.trimEnd().slice(-60)
    const finished = endsWithClosingTag(tail) || (suspect.kind === 'json' && tail.endsWith('\n```'))
    if (error instanceof CallError && error.kind === 'truncated' && finished) {
      throw new CallError('malformed', 'a string or a bracket in a call is not closed')
    }
    throw error
  }
}

function endsWithClosingTag(tail: string): boolean {
  const last = nextTag(tail, tail.lastIndexOf('<'))?.[0]
  return last?.kind === 'close' && last.end === tail.length
}
