import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, globSync, readFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { ensureSystemPackages, hasApt } from '../scripts/system-packages.ts'
import { IMAGE_FILES } from '../src/machine/image.ts'
import { bootstrap } from './debian/bootstrap.ts'
import { cutRootDisk, writeEmptyLayers } from './disks.ts'
import { writeSnapshot } from './snapshot.ts'
import { stage, stampOf } from './stage.ts'

const PROJECT = join(import.meta.dirname, '..')
const CACHE = join(PROJECT, '.cache', 'machine')
const EMULATOR = fileURLToPath(import.meta.resolve('v86/build/v86.wasm'))
const TOOLS = ['mmdebstrap', 'debian-archive-keyring', 'gpg', 'kmod', 'cpio', 'e2fsprogs', 'mount']

const CANNOT_BUILD = `The Linux machine's image can be built only on Debian or Ubuntu, on an x86 CPU.
Elsewhere, build its archive with container/Dockerfile (the commands are at the top of that file), or on such a
system with \`npm run build:container -- --archive FILE\`. Then name the archive in SIDECAR_IMAGE.`

function contents(...patterns: string[]): Buffer[] {
  const files = globSync(patterns, { cwd: PROJECT, exclude: ['**/*.test.ts'] })
  return files.sort().map((file) => readFileSync(join(PROJECT, file)))
}

function step(name: string, stamp: string, make: (out: string) => void | Promise<void>): Promise<string> {
  return stage(join(CACHE, name), stamp, (out) => {
    ensureSystemPackages(TOOLS)
    console.error(`Building the machine: ${name}`)
    return make(out)
  })
}

async function build(): Promise<string> {
  const kernel = await step('kernel', stampOf(contents('container/debian/kernel.sh')), (out) =>
    bootstrap('kernel.sh', 'bookworm', [out]),
  )
  const root = await step('root', stampOf(contents('container/debian/root.sh')), (out) =>
    bootstrap('root.sh', 'trixie', [out, join(kernel, 'keyring.gpg')]),
  )
  const diskInputs = contents('container/disks.ts', 'src/machine/{image,layer-disk}.ts')
  const disks = await step('disks', stampOf([basename(root), ...diskInputs]), async (out) => {
    await cutRootDisk(join(root, 'root.ext4'), out)
    await writeEmptyLayers(out)
  })
  const stamp = stampOf([
    basename(kernel),
    basename(disks),
    readFileSync(join(disks, IMAGE_FILES.manifest)),
    readFileSync(EMULATOR),
    ...contents('container/{build.ts,snapshot.ts,init,daemon/*.py}', 'src/machine/v86/*.ts'),
  ])
  return step('image', stamp, async (out) => {
    cpSync(disks, out, { recursive: true })
    cpSync(join(kernel, 'copyright'), join(out, 'copyright'), { recursive: true })
    cpSync(join(EMULATOR, '../../LICENSE'), join(out, 'copyright', 'v86'))
    cpSync(EMULATOR, join(out, IMAGE_FILES.emulator))
    await writeSnapshot(out, kernel)
  })
}

function unpack(archive: string): Promise<string> {
  if (!existsSync(archive)) throw new Error(`SIDECAR_IMAGE names ${archive}, which does not exist.`)
  return stage(join(CACHE, 'unpacked'), stampOf([readFileSync(archive)]), (out) => {
    execFileSync('tar', ['-xf', archive, '-C', out])
    if (!existsSync(join(out, IMAGE_FILES.manifest))) throw new Error(`${archive} is not a machine image.`)
  })
}

/** The folder of the machine's image, which is built, or unpacked from SIDECAR_IMAGE, unless it is up to date. */
export async function ensureImage(): Promise<string> {
  if (process.env.SIDECAR_IMAGE) return unpack(resolve(process.env.SIDECAR_IMAGE))
  if (!hasApt || process.arch !== 'x64') throw new Error(CANNOT_BUILD)
  return build()
}

if (import.meta.main) {
  const { archive } = parseArgs({ options: { archive: { type: 'string' } } }).values
  const folder = await ensureImage()
  if (archive) execFileSync('tar', ['-cf', archive, '-C', folder, '.'])
  console.error(`The machine's image is in ${archive ?? folder}`)
}
