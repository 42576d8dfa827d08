import { readdirSync } from 'node:fs'
import { join, relative } from 'node:path'

/** A file that WXT adds to the extension: a copy of one on disk, or a generated text. */
export type PackagedFile = { relativeDest: string } & ({ absoluteSrc: string } | { contents: string })

/** Every file under a folder, by its path from there, with forward slashes. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll('\\', '/'))
    .sort()
}

export function copyOf(folder: string, destination: string): PackagedFile[] {
  return filesUnder(folder).map((path) => ({
    absoluteSrc: join(folder, path),
    relativeDest: `${destination}/${path}`,
  }))
}
