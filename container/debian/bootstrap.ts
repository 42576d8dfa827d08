import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { runAsRoot } from '../../scripts/system-packages.ts'

function aptOutput(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: 'utf8' })
}

/** The address of the archive that this machine's apt knows under a label. */
function archive(label: string): string | undefined {
  const addresses = aptOutput('apt-get', 'indextargets', '--format', '$(REPO_URI)', `Label: ${label}`)
  return addresses.split('\n')[0] || undefined
}

/** apt source lines for a suite. With none, as on Ubuntu, mmdebstrap uses its own default. */
function sources(suite: string): string[] {
  const chosen = process.env.SIDECAR_DEBIAN_MIRROR
  if (chosen) return [`deb ${chosen} ${suite} main`]
  // apt knows an archive's label only from its lists. A source that is down must not stop the build.
  if (!archive('Debian')) runAsRoot(['sh', '-c', 'apt-get -qq update || true'])
  const main = archive('Debian')
  const security = archive('Debian-Security')
  if (!main) return []
  return [`deb ${main} ${suite} main`, ...(security ? [`deb ${security} ${suite}-security main`] : [])]
}

/** sudo drops the environment and mmdebstrap ignores apt's settings, so proxies are handed on by name. */
function proxyVariables(): string[] {
  return ['http', 'https'].flatMap((scheme) => {
    const configured = aptOutput('apt-config', 'dump', '--format', '%v%n', `Acquire::${scheme}::Proxy`)
    const proxy = configured.split('\n')[0] || process.env[`${scheme}_proxy`]
    return proxy ? [`${scheme}_proxy=${proxy}`] : []
  })
}

/** Runs one of the scripts in this folder as root, with the sources of a suite as its last arguments. */
export function bootstrap(script: string, suite: string, args: string[]): void {
  runAsRoot(['env', ...proxyVariables(), 'sh', join(import.meta.dirname, script), ...args, ...sources(suite)])
}
