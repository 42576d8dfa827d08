import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf } from '../src/protocol/errors.ts'
import { findBrowser, hasDisplay } from './browser.ts'
import { refuse } from './command-line.ts'
import { ensureExtension } from './extension.ts'
import { openBrowser } from './open-browser.ts'
import { ROOT } from './paths.ts'

const { values } = parseArgs({ options: { demo: { type: 'boolean' } } })

await ensureExtension()
if (values.demo) {
  const { runDemo } = await import('../tests/scenario/demo.ts')
  await runDemo({ headless: !hasDisplay })
} else if (hasDisplay) {
  const profile = join(ROOT, '.profile')
  const chrome = await openBrowser(findBrowser('use'), profile).catch((error: unknown) =>
    refuse(messageOf(error)),
  )
  console.log(
    `DSH Sidecar is loaded. Click its icon, under the toolbar's puzzle piece, to open the side panel.`,
  )
  console.log(`Your sessions, files and logins are kept in ${profile}`)
  // Should this process end first, its pipe closes, and the browser then quits in good order.
  chrome.process.once('exit', () => process.exit())
} else {
  refuse('There is no display to open a browser on. `npm start -- --demo` runs without one.')
}
