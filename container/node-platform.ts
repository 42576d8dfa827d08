import { fsyncSync, ftruncateSync, readSync, writeSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { ReadImage } from '../src/machine/image.ts'
import type { DiskFile } from '../src/machine/layer-disk.ts'

/** Reads a built image from its folder. */
export function imageReader(folder: string): ReadImage {
  return async (name) => new Response(await readFile(join(folder, name)))
}

/** An open file in place of one in OPFS. */
export function diskFile(fd: number): DiskFile {
  return {
    read: (into, { at }) => readSync(fd, into, 0, into.length, at),
    write: (data, { at }) => writeSync(fd, data, 0, data.length, at),
    truncate: (size) => ftruncateSync(fd, size),
    flush: () => fsyncSync(fd),
  }
}
