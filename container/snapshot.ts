import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import type { Disk } from '../src/machine/engine.ts'
import { frameDecoder } from '../src/machine/frames.ts'
import { IMAGE_FILES, manifestSchema, rootDisk } from '../src/machine/image.ts'
import { LAYER_DISK_BYTES } from '../src/machine/layer-disk.ts'
import { V86Engine } from '../src/machine/v86/engine.ts'
import { imageReader } from './node-platform.ts'

const BOOT_TIMEOUT_MS = 10 * 60_000

const KERNEL_ARGUMENTS = [
  'console=ttyS0 quiet',
  // The engine takes a reboot for a crash.
  'panic=-1 oops=panic reboot=k',
  // These cost time on every system call, and the emulated CPU does not speculate.
  'mitigations=off audit=0 apparmor=0 init_on_alloc=0 randomize_kstack_offset=off',
  // Pages that are free are then zero, and stay out of the snapshot.
  'init_on_free=1',
  // A paused machine must not look broken to its kernel.
  'tsc=reliable no_timer_check nowatchdog rcupdate.rcu_cpu_stall_suppress=1',
  'nokaslr random.trust_cpu=on cryptomgr.notests',
].join(' ')

/** Stands in for the user's layer disk, which is mounted only after a restore. */
const blankDisk: Disk = {
  size: LAYER_DISK_BYTES,
  read: (_offset, length) => new Uint8Array(length),
  write() {
    throw new Error('it wrote to the layer disk before the snapshot')
  },
  flush() {},
}

function initramfs(kernelFolder: string): Uint8Array {
  using tree = mkdtempDisposableSync(join(tmpdir(), 'initramfs-'))
  cpSync(join(kernelFolder, 'initramfs'), tree.path, { recursive: true })
  writeFileSync(join(tree.path, 'init'), readFileSync(join(import.meta.dirname, 'init')), { mode: 0o755 })
  cpSync(join(import.meta.dirname, 'daemon'), join(tree.path, 'daemon'), { recursive: true })
  return execFileSync('cpio', ['--create', '--format=newc', '--owner=0:0', '--quiet'], {
    cwd: tree.path,
    input: readdirSync(tree.path, { recursive: true }).join('\n'),
    maxBuffer: Infinity,
  })
}

/** Boots the image in a folder until its daemon listens, and adds the snapshot of that moment to the folder. */
export async function writeSnapshot(folder: string, kernelFolder: string): Promise<void> {
  const image = (bytes: Uint8Array) => ({ buffer: new Uint8Array(bytes).buffer })
  const bootFile = (name: string) => image(readFileSync(join(kernelFolder, name)))
  const manifest = manifestSchema.parse(JSON.parse(readFileSync(join(folder, IMAGE_FILES.manifest), 'utf8')))
  const booted = Promise.withResolvers<void>()
  const engine = await V86Engine.create(
    {
      rootDisk: rootDisk(imageReader(folder), manifest),
      layerDisk: blankDisk,
      onDaemonBytes: frameDecoder(() => booted.resolve()),
      onFileRequest: () =>
        booted.reject(new Error('The machine mounted the workspaces before the snapshot.')),
      onCrash: (cause) => booted.reject(new Error('The machine did not boot.', { cause })),
    },
    {
      wasm: readFileSync(join(folder, IMAGE_FILES.emulator)),
      nextTurn: setImmediate,
      boot: {
        bios: bootFile('bios.bin'),
        vga_bios: bootFile('vgabios-stdvga.bin'),
        bzimage: bootFile('kernel'),
        initrd: image(initramfs(kernelFolder)),
        cmdline: KERNEL_ARGUMENTS,
      },
    },
  )
  const timeout = setTimeout(
    () => booted.reject(new Error('The machine hung as it booted.')),
    BOOT_TIMEOUT_MS,
  )
  try {
    engine.resume()
    await booted.promise
    writeFileSync(join(folder, IMAGE_FILES.snapshot), gzipSync(await engine.snapshot()))
  } finally {
    clearTimeout(timeout)
    engine.destroy()
  }
}
