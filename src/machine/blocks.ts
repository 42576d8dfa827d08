/** The part of a byte range that lies in one block. */
export interface Span {
  block: number
  /** Where the part starts in the block, and in the range. */
  inBlock: number
  inRange: number
  length: number
}

/** Cuts a byte range at the borders of equal blocks. */
export function spans(offset: number, length: number, blockBytes: number): Span[] {
  const parts: Span[] = []
  for (let inRange = 0; inRange < length; inRange += parts.at(-1)!.length) {
    const inBlock = (offset + inRange) % blockBytes
    const block = (offset + inRange - inBlock) / blockBytes
    parts.push({ block, inBlock, inRange, length: Math.min(blockBytes - inBlock, length - inRange) })
  }
  return parts
}
