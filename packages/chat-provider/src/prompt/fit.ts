import { frame, note } from './frames.ts'
import type { Entry } from './transcript.ts'

/** `step`: an earlier reply or result. `news`: a result not yet answered. `said`: the user's or dsh's words. */
type Rank = 'step' | 'news' | 'said'

/** What gives way, in order, and how many characters of each such entry stay. At 0 the entry goes. */
const CUTS: [Rank, number][] = [
  ['step', 400],
  ['news', 8000],
  ['said', 32_000],
  ['step', 0],
  ['news', 400],
  ['said', 400],
  ['said', 0],
]
/** Room for the words that mark a cut. */
const MARK_LENGTH = 120
export const SEPARATOR = '\n\n'

const framed = (entry: Entry) => frame(entry.speaker, entry.body, entry.attributes)
const sizeOf = (entry: Entry) => framed(entry).length + SEPARATOR.length

/**
 * Frames the entries in `room` characters, cutting the oldest and least needed first and marking each cut.
 * The user's waiting message is never cut: there is no result if that does not fit.
 */
export function fit(entries: readonly Entry[], room: number): string[] | undefined {
  const lastReply = entries.findLastIndex((entry) => entry.speaker === 'assistant')
  const lastUser = entries.findLastIndex((entry) => entry.speaker === 'user')
  const rankOf = ({ speaker }: Entry, index: number): Rank | undefined => {
    if (index === lastUser && index > lastReply) return undefined
    if (speaker !== 'assistant' && speaker !== 'result') return 'said'
    return index > lastReply ? 'news' : 'step'
  }

  const kept: (Entry | undefined)[] = [...entries]
  let excess = entries.reduce((sum, entry) => sum + sizeOf(entry), MARK_LENGTH) - room
  for (const [rank, floor] of CUTS) {
    for (const [index, entry] of entries.entries()) {
      const current = kept[index]
      if (excess <= 0) break
      if (!current || rankOf(entry, index) !== rank) continue
      if (floor > 0 && current.body.length <= floor + MARK_LENGTH) continue
      const shorter =
        floor > 0 ? shorten(entry, Math.max(floor, current.body.length - excess - MARK_LENGTH)) : undefined
      excess -= sizeOf(current) - (shorter ? sizeOf(shorter) : 0)
      kept[index] = shorter
    }
  }
  if (excess > 0) return undefined

  const parts = kept.filter((entry) => entry !== undefined).map(framed)
  const dropped = entries.length - parts.length
  return dropped > 0 ? [note(`${dropped} older parts are left out to fit this message.`), ...parts] : parts
}

function shorten(entry: Entry, length: number): Entry {
  const half = Math.floor(length / 2)
  const mark = `\n[${entry.body.length - 2 * half} characters are left out here to fit this message. Read them again if you need them.]\n`
  return { ...entry, body: entry.body.slice(0, half) + mark + entry.body.slice(-half) }
}
