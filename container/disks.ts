import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { createReadStream, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { IMAGE_FILES, type Manifest, ROOT_CHUNK_BYTES } from '../src/machine/image.ts'
import { CLUSTER_BYTES, format, LAYER_DISK_BYTES, LayerDisk } from '../src/machine/layer-disk.ts'
import { diskFile } from './node-platform.ts'

function pieces(path: string, bytes: number): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: bytes })
}

/** Writes a raw root disk's chunks, and the manifest. */
export async function cutRootDisk(raw: string, out: string): Promise<void> {
  mkdirSync(dirname(join(out, IMAGE_FILES.rootChunk(0))))
  const hash = createHash('sha256')
  let rootBytes = 0
  for await (const chunk of pieces(raw, ROOT_CHUNK_BYTES)) {
    writeFileSync(join(out, IMAGE_FILES.rootChunk(rootBytes / ROOT_CHUNK_BYTES)), gzipSync(chunk))
    hash.update(chunk)
    rootBytes += chunk.length
  }
  const manifest: Manifest = { id: hash.digest('hex').slice(0, 16), rootBytes }
  writeFileSync(join(out, IMAGE_FILES.manifest), JSON.stringify(manifest))
}

/** Writes the layer disk that every user starts from: an empty ext4 with a journal. */
export async function writeEmptyLayers(out: string): Promise<void> {
  const raw = join(out, 'layers.ext4')
  // Checksums are slow on a CPU with no CRC instruction. The rest keeps the written part of the disk small.
  const features = '^metadata_csum,^resize_inode,uninit_bg,sparse_super2'
  const extended = 'lazy_itable_init=1,lazy_journal_init=1,num_backup_sb=0,root_owner=0:0'
  const options = [
    '-q',
    '-t',
    'ext4',
    '-b',
    '4096',
    '-m',
    '0',
    '-J',
    'size=32',
    '-O',
    features,
    '-E',
    extended,
  ]
  execFileSync('/sbin/mke2fs', [...options, raw, `${LAYER_DISK_BYTES / 1024}k`], {
    stdio: ['ignore', 'ignore', 'inherit'],
  })

  const packed = join(out, IMAGE_FILES.emptyLayers)
  await using handle = await open(packed, 'w+')
  const file = diskFile(handle.fd)
  format(file)
  const disk = new LayerDisk(file)
  const zeros = Buffer.alloc(CLUSTER_BYTES)
  let offset = 0
  for await (const piece of pieces(raw, CLUSTER_BYTES * 64)) {
    for (let at = 0; at < piece.length; at += CLUSTER_BYTES, offset += CLUSTER_BYTES) {
      const cluster = piece.subarray(at, at + CLUSTER_BYTES)
      if (!cluster.equals(zeros)) disk.write(offset, cluster)
    }
  }
  writeFileSync(packed, gzipSync(readFileSync(packed)))
  rmSync(raw)
}
