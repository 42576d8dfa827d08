import { launch, type LaunchedChrome } from 'chrome-launcher'
import { mkdirSync } from 'node:fs'
import { obeysLoadExtension } from './browser.ts'
import { EXTENSION } from './paths.ts'

/** Sends one DevTools command over the browser's pipe, where each message ends in a NUL, and awaits its reply. */
function command(chrome: LaunchedChrome, method: string, params: object): Promise<void> {
  const { incoming, outgoing } = chrome.remoteDebuggingPipes!
  return new Promise((resolve, reject) => {
    let text = ''
    incoming.on('data', (chunk) => {
      text += String(chunk)
      if (!text.endsWith('\0')) return
      const { error } = JSON.parse(text.slice(0, -1)) as { error?: { message: string } }
      if (error) reject(new Error(`The browser refused to load the extension: ${error.message}`))
      else resolve()
    })
    const closed = (): void => reject(new Error('The browser closed at once. Is this profile already open?'))
    chrome.process.once('exit', closed)
    incoming.on('error', closed)
    outgoing.on('error', closed)
    outgoing.write(`${JSON.stringify({ id: 1, method, params })}\0`)
  })
}

/**
 * Opens a browser on `profile` with the built extension. Branded Chrome gets it as from WXT's runner: through
 * DevTools, on a pipe that no other program can reach. That way is kept for it alone, because Chrome then forgets
 * the extension's site permissions at each exit.
 */
export async function openBrowser(
  browser: string,
  profile: string,
  flags: string[] = [],
): Promise<LaunchedChrome> {
  const byFlag = obeysLoadExtension(browser)
  mkdirSync(profile, { recursive: true })
  const chrome = await launch({
    chromePath: browser,
    userDataDir: profile,
    ignoreDefaultFlags: true,
    handleSIGINT: false,
    chromeFlags: [
      '--remote-debugging-pipe',
      byFlag ? `--load-extension=${EXTENSION}` : '--enable-unsafe-extension-debugging',
      '--no-first-run',
      '--no-default-browser-check',
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      ...flags,
    ],
  })
  // Either reply also shows that the browser has started.
  await (byFlag
    ? command(chrome, 'Browser.getVersion', {})
    : command(chrome, 'Extensions.loadUnpacked', { path: EXTENSION }))
  return chrome
}
