import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'

/** A short name for some contents, in their order. */
export function stampOf(inputs: (string | Uint8Array)[]): string {
  const hash = createHash('sha256')
  for (const input of inputs) hash.update(createHash('sha256').update(input).digest())
  return hash.digest('hex').slice(0, 16)
}

/**
 * Returns the folder of a build stage, which `make` fills unless it exists for this stamp.
 * The folder gets its name by one rename at the end, so an interrupted build never looks finished.
 */
export async function stage(
  folder: string,
  stamp: string,
  make: (out: string) => void | Promise<void>,
): Promise<string> {
  const finished = join(folder, stamp)
  if (existsSync(finished)) return finished
  mkdirSync(folder, { recursive: true })
  const outdated = readdirSync(folder)
  const unfinished = mkdtempSync(join(folder, 'unfinished-'))
  await make(unfinished)
  renameSync(unfinished, finished)
  for (const name of outdated) rmSync(join(folder, name), { recursive: true, force: true })
  return finished
}
