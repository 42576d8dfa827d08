import { isObject } from '../../../../src/sites/json.ts'

/** Who speaks in a part of our message. The site sees it all as the user's. */
export type Speaker = 'system' | 'tools' | 'user' | 'context' | 'result' | 'assistant' | 'note'

/** What follows `<` in one of our frames, in a model's special tokens, and in the tags of calls and results. */
const MARKER = String.raw`(?=[\s/]{0,3}(?:dsh:|\|?｜|\|{1,2} ?/?(?:DSML|[\w▁][\w▁ /]{0,40}[|｜>])|(?:tool|function)_(?:call|result|response|output)))`
const LIVE = new RegExp(`<(·*)${MARKER}`, 'gi')
const DEFUSED = new RegExp(`<·(·*)${MARKER}`, 'gi')

/** Puts a dot after the `<` of each marker, so that text cannot close its frame or speak in a model's tokens. */
export function defuse(text: string): string {
  return text.replace(LIVE, '<·$1')
}

/** Undoes `defuse` in a call's arguments: text that the model copied from a file then matches that file. */
export function restore(value: unknown): unknown {
  return mapStrings(value, (text) => text.replace(DEFUSED, '<$1'))
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value)
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change))
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapStrings(member, change)]))
}

/** `body` must already be defused. */
export function frame(speaker: Speaker, body: string, attributes = ''): string {
  return `<dsh:${speaker}${attributes}>\n${body}\n</dsh:${speaker}>`
}

export const note = (text: string) => frame('note', defuse(text))
