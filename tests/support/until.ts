import { setTimeout as sleep } from 'node:timers/promises'

type Falsy = undefined | null | false

/** Polls until `look` finds something. */
export async function until<T>(
  what: string,
  look: () => T | Falsy | Promise<T | Falsy>,
  timeoutMs = 60_000,
): Promise<T> {
  const deadline = Date.now() + timeoutMs
  for (;;) {
    const found = await look()
    if (found) return found
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what} after ${timeoutMs / 1000} s.`)
    await sleep(50)
  }
}
