// The part of node:fs/promises that dsh's rows use. A call that publishes or removes a name resolves once that
// is durable: dsh's file tools and settings end on such a call, and acknowledge the write straight after.
import { CodedError, codeOf } from '../../protocol/errors.ts'
import type { Files } from '../../protocol/files.ts'
import { at } from '../files/tree.ts'
import { Buffer } from './buffer.ts'
import { constants, createReadStream, open } from './file-handle.ts'
import { join, resolve } from './path.ts'
import { kindOf, toStats, type Dirent, type StatOptions, type Stats } from './stats.ts'

export { constants, open }

function durably(target: string, change: (files: Files, path: string) => Promise<void>): Promise<void> {
  return at(target, async (files, path) => {
    await change(files, path)
    await files.sync()
  })
}

export function stat(target: string, options?: StatOptions): Promise<Stats> {
  return at(target, async (files, path) => toStats(files, await files.stat(path), options))
}

export function lstat(target: string, options?: StatOptions): Promise<Stats> {
  return at(target, async (files, path) => toStats(files, await files.lstat(path), options))
}

export async function access(target: string, mode = constants.F_OK): Promise<void> {
  const ownerBits = Number((await stat(target)).mode) >> 6
  if ((ownerBits & mode) !== mode) throw new CodedError('EACCES', `EACCES: ${target}`)
}

export function realpath(target: string): Promise<string> {
  return at(target, (files, path) => files.realpath(path))
}

async function entriesOf(target: string): Promise<Dirent[]> {
  const entries = await at(target, (files, path) => files.readdir(path))
  return entries.map(({ name, mode }) => ({ name, ...kindOf(mode) }))
}

export async function readdir(
  target: string,
  options?: { withFileTypes?: boolean },
): Promise<Dirent[] | string[]> {
  const entries = await entriesOf(target)
  return options?.withFileTypes ? entries : entries.map(({ name }) => name)
}

export async function opendir(
  target: string,
): Promise<{ read(): Promise<Dirent | null>; close(): Promise<void> }> {
  const entries = (await entriesOf(target)).values()
  return { read: async () => entries.next().value ?? null, close: async () => {} }
}

export async function readFile(
  target: string,
  options: string | { encoding?: string; signal?: AbortSignal } = {},
): Promise<Buffer | string> {
  const { encoding, signal } =
    typeof options === 'string' ? { encoding: options, signal: undefined } : options
  const chunks: (Buffer | string)[] = []
  for await (const chunk of createReadStream(target, { encoding, signal })) chunks.push(chunk)
  return encoding ? chunks.join('') : Buffer.concat(chunks as Buffer[])
}

export async function writeFile(
  target: string,
  data: string | Uint8Array,
  options?: { flag?: string; mode?: number },
): Promise<void> {
  const handle = await open(target, options?.flag ?? 'w', options?.mode)
  await handle.writeFile(data)
  await handle.sync()
}

export function mkdir(target: string, options?: { recursive?: boolean; mode?: number }): Promise<void> {
  return at(target, (files, path) => files.mkdir(path, options?.mode ?? 0o755, options?.recursive ?? false))
}

export function chmod(target: string, mode: number): Promise<void> {
  return at(target, (files, path) => files.chmod(path, mode))
}

export function truncate(target: string, size = 0): Promise<void> {
  return durably(target, (files, path) => files.truncate(path, size))
}

export function rename(from: string, to: string): Promise<void> {
  return durably(from, (files, path) => files.rename(path, resolve(to)))
}

export function link(existing: string, name: string): Promise<void> {
  return durably(existing, (files, path) => files.link(path, resolve(name)))
}

export async function rm(target: string, options?: { recursive?: boolean; force?: boolean }): Promise<void> {
  try {
    await durably(target, (files, path) => files.remove(path, options?.recursive ?? false))
  } catch (error) {
    if (!options?.force || codeOf(error) !== 'ENOENT') throw error
  }
}

export const unlink = (target: string): Promise<void> => rm(target)

/** As dsh copies a preset: the whole tree, through symlinks, and never over a file that exists. */
export async function cp(from: string, to: string): Promise<void> {
  if (!(await stat(from)).isDirectory()) return writeFile(to, await readFile(from), { flag: 'wx' })
  await mkdir(to, { recursive: true })
  for (const { name } of await entriesOf(from)) await cp(join(from, name), join(to, name))
}

export { unavailable as mkdtemp } from './unavailable.ts'
