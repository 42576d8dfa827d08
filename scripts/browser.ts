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

/** Branded Chrome ignores `--load-extension`, and a snap cannot see a test's profile in the temporary folder. */
const suitsTests = (path: string): boolean =>
  path === chromium.executablePath() ||
  path === process.env.CHROME_PATH ||
  (/chromium(?!-browser)/i.test(path) && !path.startsWith('/snap/'))

/** The path of a browser, which is installed if there is none. */
export async function findBrowser(purpose: 'tests' | 'use' = 'tests'): Promise<string> {
  const find = (): string | undefined => installed().find((path) => purpose === 'use' || suitsTests(path))
  let path = find()
  if (!path) {
    install()
    path = find()
  }
  if (!path) throw new Error('No Chrome or Chromium was found. Install one, or name it in CHROME_PATH.')
  return path
}

export const hasDisplay: boolean =
  process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
