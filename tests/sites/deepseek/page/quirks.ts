/** Ways in which the page can differ from its usual self. */
export interface Quirks {
  chinese?: boolean
  /** Send is enabled in an animation frame, which a hidden tab never gets. */
  enablesOnFrame?: boolean
  /** The composer silently keeps only this many characters. */
  composerChars?: number
  /** A challenge appears after the click, and the page makes its request only once that is passed. */
  challengeFirst?: boolean
}

export function readQuirks(): Quirks {
  return JSON.parse(document.getElementById('quirks')!.textContent) as Quirks
}
