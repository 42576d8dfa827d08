import type { CallDialect } from '../../../../src/sites/site-models.ts'
import { meansCall, readBlockCalls } from './block-calls.ts'
import { type Call, CallError, truncated } from './call.ts'
import { glance } from './json-calls.ts'
import { Scanner, type Suspect } from './scanner.ts'
import { Source } from './source.ts'
import { readTaggedCalls, skipClosers } from './tagged-calls.ts'
import { nextTag, tagAt } from './tags.ts'
import type { Toolbox } from './toolbox.ts'

export interface Reply {
  calls: Call[]
  /** The prose to show, trimmed. */
  text: string
}

/** After a call, a line that starts like this reports a result that the model cannot have seen. */
const INVENTED_RESULT =
  /^[ \t>*#[(【]{0,8}(?:(?:(?:the )?(?:tool|command|function)[ _])?(?:result|output|response|observation)s?(?: (?:is|was))?|user|(?:工具|命令)?(?:执行|运行|调用|返回)?(?:结果|输出|返回)(?:如下|是|为)?)[*\])】]{0,3}(?: ?[:：]|$)|^ {0,3}(?:```|~~~|\{)/im

/** The end of a call's JSON and its closer, in a reply that opened neither. */
const ORPHAN_END = /\}\s{0,20}\}\s{0,20}(```|<\/tool_call>)$/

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
    const invented = calls.length > 0 ? INVENTED_RESULT.exec(prose) : null
    if (calls.length > 0 && (invented || suspect?.kind === 'result')) {
      return { calls, text: (text + prose.slice(0, invented?.index)).trim() }
    }
    text += prose
    proseStart = scanner.at
    if (!suspect) break

    const source = new Source(answer, scanner.at)
    const found = readSuspect(source, suspect, tools, dialect, calls.length > 0)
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
  const orphan = calls.length === 0 && ORPHAN_END.exec(text.slice(-60))?.[1]
  if (orphan && (orphan === '```' ? scanner.fence : !text.includes('<tool_call>'))) throw headless()
  return { calls, text }
}

/** Moves `source` past the suspect, and gives the calls in it: none if it was prose after all. */
function readSuspect(
  source: Source,
  suspect: Suspect,
  tools: Toolbox,
  dialect: CallDialect,
  afterCall: boolean,
): Call[] {
  if (suspect.kind === 'headless') throw headless()
  if (suspect.kind === 'result') throw new CallError('malformed', 'the reply makes up the result of a tool')
  if (afterCall && tagAt(source.text, source.at)?.kind === 'parameter-end') {
    throw new CallError('ambiguous', 'a value goes on after the end of its call')
  }
  try {
    if (suspect.kind !== 'json') return readTaggedCalls(source, tools)
    source.at = suspect.start
    return readJsonSuspect(source, suspect.head, suspect.fence, tools, dialect)
  } catch (error) {
    if (error instanceof CallError && error.kind === 'truncated' && endsWithCloser(source.text)) {
      throw new CallError('malformed', 'a string or a bracket in a call is not closed')
    }
    throw error
  }
}

function readJsonSuspect(
  source: Source,
  head: string,
  fence: string,
  tools: Toolbox,
  dialect: CallDialect,
): Call[] {
  const start = source.at
  const { name, hasArguments } = glance(head)
  const reachesEnd = start + head.length === source.text.length
  if (
    reachesEnd &&
    dialect === 'fence' &&
    /^\{\s*(?:"\w*(?:"\s*(?::\s*(?:"[\w.-]*)?)?)?)?$/.test(head.trim())
  ) {
    throw truncated()
  }
  const namesTool = name !== undefined && tools.has(name)
  if (!namesTool && !(hasArguments && meansCall(name, tools, dialect))) {
    source.at = start + 1
    return []
  }
  try {
    return readBlockCalls(source, fence, tools, dialect)
  } catch (error) {
    // Data with a tool's name and no arguments, such as a package.json with comments, need not be valid.
    if (!(error instanceof CallError) || hasArguments || error.kind !== 'malformed') throw error
    return []
  }
}

/** Whether the model finished writing: then what is left open is a mistake, and not a cut. */
function endsWithCloser(answer: string): boolean {
  const tail = answer.trimEnd().slice(-60)
  const last = nextTag(tail, tail.lastIndexOf('<'))?.[0]
  return tail.endsWith('\n```') || (last?.kind === 'close' && last.end === tail.length)
}
