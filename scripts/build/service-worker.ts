import { createHash } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/**
 * Writes a script that loads the built service worker, under a name that follows its code, and returns that name.
 * A profile keeps running the worker that it has cached for an unpacked extension until the name changes; a new
 * version number is not enough.
 */
export function writeServiceWorkerLoader(extension: string): string {
  const code = readFileSync(join(extension, 'background.js'))
  const name = `background-${createHash('sha256').update(code).digest('hex').slice(0, 12)}.js`
  writeFileSync(join(extension, name), "importScripts('background.js')\n")
  return name
}
