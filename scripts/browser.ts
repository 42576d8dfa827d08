import { Launcher } from 'chrome-launcher'
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { ROOT } from './paths.ts'
import { ensureSystemPackages, hasApt } from './system-packages.ts'

/** The browsers on this computer, best first. `CHROME_PATH` puts one in front. */
function installed(): string[] {
  const downloaded = chromium.executablePath()
  const fallback = existsSync(downloaded) ? [downloaded] : []
  try {
    return [...Launcher.getInstallations(), ...fallback]
  } catch {
    return fallback
  }
}

/** Debian packages Chromium. Ubuntu's is a snap, so there, as on other systems, Playwright's build is used. */
function install(): void {
  if (hasApt && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'))) {
    return ensureSystemPackages(['chromium', 'chromium-sandbox', 'fonts-liberation'])
  }
  const playwright = join(ROOT, 'node_modules/playwright-core/cli.js')
  execFileSync(process.execPath, [playwright, 'install', '--with-deps', '--no-shell', 'chromium'], {
    stdio: ['inherit', process.stderr, process.stderr],
  })
}

/** Chromium and Chrome for Testing obey `--load-extension`. Branded Chrome ignores it. */
export function obeysLoadExtension(path: string): boolean {
  return /chromium|for.testing/i.test(path)
}

/** A snap, which is what Ubuntu's `chromium-browser` starts, cannot see a profile in the temporary folder. */
const suitsTests = (path: string): boolean =>
  obeysLoadExtension(path) && !/^\/snap\/|chromium-browser$/.test(path)

/** The path of a browser, which is installed if there is none. Any Chrome will do for use. */
export function findBrowser(purpose: 'tests' | 'use' = 'tests'): string {
  function find(): string | undefined {
    const paths = installed()
    if (process.env.CHROME_PATH) return paths[0]
    return purpose === 'tests' ? paths.find(suitsTests) : (paths.find(obeysLoadExtension) ?? paths[0])
  }
  if (!find()) install()
  const path = find()
  if (!path) throw new Error('No Chrome or Chromium was found. Install one, or name it in CHROME_PATH.')
  return path
}

export const hasDisplay: boolean =
  process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)

if (import.meta.main) console.error(`The tests run in ${findBrowser()}`)
