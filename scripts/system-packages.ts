import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'

/** Whether this is Debian, Ubuntu or another system whose packages we can install. */
export const hasApt: boolean = process.platform === 'linux' && existsSync('/usr/bin/apt-get')

/** Runs a program as root, through sudo when we are not. Its output goes to stderr. */
export function runAsRoot(argv: string[]): void {
  const [program, ...args] = process.getuid?.() === 0 ? argv : ['sudo', ...argv]
  execFileSync(program!, args, { stdio: ['inherit', process.stderr, process.stderr] })
}

function isInstalled(name: string): boolean {
  const query = spawnSync('dpkg-query', ['--show', '--showformat=${db:Status-Status}\n', name])
  return String(query.stdout).split('\n').includes('installed')
}

/** Installs those of the Debian packages that are missing. */
export function ensureSystemPackages(names: string[]): void {
  if (!hasApt) throw new Error(`This system has no apt. Install these by other means: ${names.join(', ')}.`)
  const missing = names.filter((name) => !isInstalled(name))
  if (missing.length === 0) return
  console.error(`Installing system packages: ${missing.join(', ')}`)
  // `update` fails when any one source is unreachable; `install` then tells whether that matters.
  const script =
    'apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@"'
  runAsRoot(['sh', '-c', script, 'sh', ...missing])
}
