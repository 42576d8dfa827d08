// Installs the dependencies when the lockfile has changed. It runs on the system's own Node, which may be too old
// for TypeScript; the npm scripts that follow find Node 24 among those dependencies.
import { execSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'

const root = new URL('..', import.meta.url)
const stampFile = new URL('node_modules/.sidecar-stamp', root)
const stamp = createHash('sha256')
  .update(readFileSync(new URL('package-lock.json', root)))
  .digest('hex')

if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== stamp) {
  // dsh's native addons are never loaded, so only the script that fetches Node itself is run.
  for (const command of [
    'npm ci --ignore-scripts --include=dev --loglevel=error',
    'npm rebuild node --loglevel=error',
  ]) {
    execSync(command, { cwd: root, stdio: ['ignore', process.stderr, process.stderr] })
  }
  writeFileSync(stampFile, stamp)
}
