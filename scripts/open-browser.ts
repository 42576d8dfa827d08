import { launch, type LaunchedChrome } from 'chrome-launcher'
import { mkdirSync } from 'node:fs'
import { findBrowser } from './browser.ts'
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
 * Opens the user's browser on `profile` with the built extension. Branded Chrome ignores `--load-extension`, so
 * it is loaded as WXT's runner loads it: through DevTools, on a pipe that no other program can reach.
 */
export async function openBrowser(profile: string, flags: string[] = []): Promise<LaunchedChrome> {
  mkdirSync(profile, { recursive: true })
  const chrome = await launch({
    chromePath: await findBrowser('use'),
    userDataDir: profile,
    ignoreDefaultFlags: true,
    handleSIGINT: false,
    chromeFlags: [
      '--remote-debugging-pipe',
      '--enable-unsafe-extension-debugging',
      '--no-first-run',
      '--no-default-browser-check',
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      ...flags,
    ],
  })
  await command(chrome, 'Extensions.loadUnpacked', { path: EXTENSION })
  return chrome
}
