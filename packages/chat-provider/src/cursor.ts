import type { GenerateOptions, Message } from '@deepseek-ai/dsh-llm'
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js'
import { z } from 'zod'

/** Digests of the system prompt and of each tool, as a conversation was last told them. */
const Briefed = z.object({ system: z.string(), tools: z.record(z.string(), z.string()) })
export type Briefed = z.infer<typeof Briefed>

/** What a web conversation holds once a message of ours is in it. The journal stores it with each send. */
const Cursor = z.object({
  version: z.literal(1),
  model: z.string(),
  /** It holds the first `count` messages of the history that starts with `firstId` and has this `digest`. */
  count: z.int().nonnegative(),
  firstId: z.string(),
  digest: z.string(),
  briefed: Briefed,
  /** Its size, without the reply to this message. */
  tokens: z.number(),
  /** How often the model has been asked again for this step's reply. */
  asked: z.int().nonnegative(),
})
export type Cursor = z.infer<typeof Cursor>

/** A cursor that cannot be read, such as another version's, says nothing about the conversation. */
export function readCursor(text: string): Cursor | undefined {
  try {
    return Cursor.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

export function cursorOf(request: GenerateOptions): Omit<Cursor, 'tokens' | 'asked'> {
  const { messages, model } = request
  return {
    version: 1,
    model,
    count: messages.length,
    firstId: messages[0]?.id ?? '',
    digest: historyDigest(messages, messages.length),
    briefed: briefedOf(request),
  }
}

const digestOf = (text: string) => bytesToHex(sha256(utf8ToBytes(text)).subarray(0, 12))

export function briefedOf({ system = '', tools = [] }: GenerateOptions): Briefed {
  return {
    system: digestOf(system),
    tools: Object.fromEntries(tools.map((tool) => [tool.name, digestOf(JSON.stringify(tool))])),
  }
}

/** dsh hands over the same frozen messages on each step, so each is hashed once. */
const links = new WeakMap<Message, { before: string; after: string }>()

/** A digest of the first `count` messages. It covers content too: pruning a result keeps its id. */
export function historyDigest(messages: readonly Message[], count: number): string {
  let digest = ''
  for (const message of messages.slice(0, count)) {
    let link = links.get(message)
    if (link?.before !== digest) {
      link = { before: digest, after: digestOf(digest + message.id + JSON.stringify(message.content)) }
      links.set(message, link)
    }
    digest = link.after
  }
  return digest
}
