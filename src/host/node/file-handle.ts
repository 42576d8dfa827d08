import type { Files } from '../../protocol/files.ts'
import { at } from '../files/tree.ts'
import { Buffer } from './buffer.ts'
import { toStats, type StatOptions, type Stats } from './stats.ts'

export const constants = {
  F_OK: 0,
  X_OK: 1,
  W_OK: 2,
  R_OK: 4,
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_CREAT: 64,
  O_EXCL: 128,
}

/** The most that one message carries, so that a large file never holds up the other calls. */
export const CHUNK_BYTES = 1 << 20

/** What each of Node's creating flags does with a file that exists. */
const ON_EXISTING: Record<string, Parameters<Files['create']>[2]> = {
  w: 'truncate',
  wx: 'refuse',
  a: 'keep',
  [constants.O_CREAT | constants.O_EXCL | constants.O_WRONLY]: 'refuse',
}

/** Node's `FileHandle`. It refers to the file by path, and dsh closes a file before it renames it. */
export class FileHandle {
  private readonly files: Files
  private readonly path: string
  private readonly appends: boolean
  private position = 0

  constructor(files: Files, path: string, appends: boolean) {
    this.files = files
    this.path = path
    this.appends = appends
  }

  async stat(options?: StatOptions): Promise<Stats> {
    return toStats(this.files, await this.files.stat(this.path), options)
  }

  async read(
    buffer: Uint8Array,
    offset: number,
    length: number,
    position: number | null,
  ): Promise<{ bytesRead: number }> {
    const bytes = await this.files.read(this.path, position ?? this.position, Math.min(length, CHUNK_BYTES))
    buffer.set(bytes, offset)
    if (position === null) this.position += bytes.length
    return { bytesRead: bytes.length }
  }

  async writeFile(data: string | Uint8Array): Promise<void> {
    const bytes = typeof data === 'string' ? new TextEncoder().encode(data) : data
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      // A copy, because posting a view would clone all of its buffer.
      const chunk = new Uint8Array(bytes.subarray(start, start + CHUNK_BYTES))
      await this.files.write(this.path, this.appends ? 'end' : this.position, chunk)
      this.position += chunk.length
    }
  }

  truncate(size = 0): Promise<void> {
    return this.files.truncate(this.path, size)
  }

  chmod(mode: number): Promise<void> {
    return this.files.chmod(this.path, mode)
  }

  sync(): Promise<void> {
    return this.files.sync()
  }

  async close(): Promise<void> {}
}

export function open(target: string, flags: string | number = 'r', mode = 0o644): Promise<FileHandle> {
  return at(target, async (files, path) => {
    const existing = ON_EXISTING[flags]
    await (existing ? files.create(path, mode, existing) : files.stat(path))
    return new FileHandle(files, path, flags === 'a')
  })
}

/** A file's bytes in order, up to and including the one at `end`. dsh only iterates over its read streams. */
export async function* createReadStream(
  target: string,
  { end = Infinity, signal, encoding }: { end?: number; signal?: AbortSignal; encoding?: string } = {},
): AsyncGenerator<Buffer | string> {
  const decoder = encoding && new TextDecoder(encoding, { ignoreBOM: true })
  for (let offset = 0, more = true; more; offset += CHUNK_BYTES) {
    if (signal?.aborted) throw new DOMException('The operation was aborted', 'AbortError')
    const length = Math.min(CHUNK_BYTES, end + 1 - offset)
    const bytes = await at(target, (files, path) => files.read(path, offset, length))
    more = bytes.length === CHUNK_BYTES
    yield decoder ? decoder.decode(bytes, { stream: more }) : Buffer.from(bytes)
  }
}
