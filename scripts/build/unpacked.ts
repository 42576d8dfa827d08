import { writeFileSync } from 'node:fs'
import { join } from 'node:path'

/**
 * The manifest's fields that set an unpacked build apart from the one before it. A profile keeps running the
 * service worker that it has cached until the version rises and the worker's name changes. With only one of
 * the two, it runs the old worker or none.
 */
export function markBuild(
  folder: string,
  builtAtMs: number,
): { version: string; background: { service_worker: string } } {
  // Each number of a version has 16 bits.
  const seconds = Math.floor(builtAtMs / 1000)
  const version = `0.0.${seconds >>> 16}.${seconds & 0xffff}`
  const loader = `background-${version}.js`
  writeFileSync(join(folder, loader), "importScripts('background.js')\n")
  return { version, background: { service_worker: loader } }
}
