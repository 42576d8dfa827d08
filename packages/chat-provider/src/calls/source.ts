/** A position in a text. Every pattern given to it must be sticky. */
export class Source {
  readonly text: string
  at: number

  constructor(text: string, at = 0) {
    this.text = text
    this.at = at
  }

  get done(): boolean {
    return this.at >= this.text.length
  }

  peek(pattern: RegExp): RegExpExecArray | null {
    return matchAt(pattern, this.text, this.at)
  }

  take(pattern: RegExp): RegExpExecArray | null {
    const match = this.peek(pattern)
    if (match) this.at = match.index + match[0].length
    return match
  }

  skipSpace(): void {
    this.take(/\s*/y)
  }
}

/** Runs a sticky pattern at `at`, or a global one from there on. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}
