import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ensureImage } from '../container/build.ts'
import { stampOf } from '../container/stage.ts'
import { filesUnder } from './build/files.ts'
import { EXTENSION, ROOT } from './paths.ts'

const SOURCE_FOLDERS = ['extension', 'packages', 'scripts/build', 'src']
const SOURCE_FILES = ['package.json', 'package-lock.json', 'wxt.config.ts']
const STAMP_FILE = `${EXTENSION}.stamp`

function inputsStamp(image: string): string {
  const under = (folder: string): string[] => filesUnder(folder).map((path) => join(folder, path))
  const inputs = [
    ...SOURCE_FILES.map((path) => join(ROOT, path)),
    ...SOURCE_FOLDERS.flatMap((folder) => under(join(ROOT, folder))),
    ...under(image),
  ]
  const facts = inputs.map((path) => [path, statSync(path).mtimeMs])
  return stampOf([JSON.stringify(facts)])
}

/** Builds the image and the extension, unless they are up to date. It reports on stderr only. */
export async function ensureExtension(): Promise<void> {
  const stamp = inputsStamp(await ensureImage())
  const built = existsSync(EXTENSION) && existsSync(STAMP_FILE)
  if (built && readFileSync(STAMP_FILE, 'utf8') === stamp) return

  console.error('Building the extension')
  rmSync(STAMP_FILE, { force: true })
  // In a process of its own, because WXT lists every file on stdout.
  execFileSync(process.execPath, [join(ROOT, 'node_modules/wxt/bin/wxt.mjs'), 'build'], {
    cwd: ROOT,
    env: { ...process.env, NODE_ENV: 'production' },
    stdio: ['ignore', 'ignore', process.stderr],
  })
  writeFileSync(STAMP_FILE, stamp)
}

if (import.meta.main) await ensureExtension()
