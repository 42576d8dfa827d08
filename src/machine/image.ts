import { z } from 'zod'
import { spans } from './blocks.ts'
import type { Disk } from './engine.ts'

/** The files of a built image. */
export const IMAGE_FILES = {
  manifest: 'image.json',
  emulator: 'v86.wasm',
  snapshot: 'snapshot.bin',
  emptyLayers: 'layers.bin',
  rootChunk: (index: number): string => `root/${index}.bin`,
}

/** The root disk is cut into chunks, each gzipped alone, so that it is read only where it is used. */
export const ROOT_CHUNK_BYTES = 256 << 10
const CACHED_CHUNKS = 64

export const manifestSchema = z.object({
  /** Names the contents of the root disk. A change to the daemon or to the snapshot keeps it. */
  id: z.string().regex(/^[0-9a-f]+$/),
  rootBytes: z.int().positive(),
})
export type Manifest = z.infer<typeof manifestSchema>

/** Reads one of `IMAGE_FILES`. */
export type ReadImage = (name: string) => Promise<Response>

export async function readGzipped(read: ReadImage, name: string): Promise<ArrayBuffer> {
  const { body } = await read(name)
  return new Response(body!.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer()
}

export function rootDisk(read: ReadImage, { rootBytes }: Manifest): Disk {
  const byLastUse = new Map<number, Promise<ArrayBuffer>>()

  function chunk(index: number): Promise<ArrayBuffer> {
    const data = byLastUse.get(index) ?? readGzipped(read, IMAGE_FILES.rootChunk(index))
    byLastUse.delete(index)
    byLastUse.set(index, data)
    if (byLastUse.size > CACHED_CHUNKS) byLastUse.delete(byLastUse.keys().next().value!)
    return data
  }

  return {
    size: rootBytes,
    async read(offset, length) {
      const data = new Uint8Array(length)
      const copies = spans(offset, length, ROOT_CHUNK_BYTES).map(async (span) => {
        data.set(new Uint8Array(await chunk(span.block), span.inBlock, span.length), span.inRange)
      })
      await Promise.all(copies)
      return data
    },
    write() {
      throw new Error('it wrote to its read-only image')
    },
    flush() {},
  }
}
