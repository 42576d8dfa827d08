import { once } from 'node:events'
import { readFileSync, rmSync, symlinkSync, cpSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { findBrowser } from '../../scripts/browser.ts'
import { markBuild } from '../../scripts/build/unpacked.ts'
import { openBrowser } from '../../scripts/open-browser.ts'
import { EXTENSION } from '../../scripts/paths.ts'
import { startDeepSeek } from '../sites/deepseek/index.ts'
import { read, write } from '../support/calls.ts'
import { chromiumFlags, devToolsAddress, launchChromium } from '../support/chromium.ts'
import { Panel } from '../support/panel.ts'
import { createProfile, EXTENSION_ORIGIN } from '../support/sidecar.ts'
import { until } from '../support/until.ts'

// Under another name, Chromium is taken for branded Chrome and gets the extension through DevTools.
test.each(['chromium', 'google-chrome'])('npm start keeps the data of its profile in %s', async (name) => {
  const site = await startDeepSeek()
  const profile = createProfile([site])
  onTestFinished(async () => {
    await site.close()
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 })
  })

  const executable = join(profile, name)
  symlinkSync(findBrowser(), executable)

  async function withPanel(use) {
    rmSync(join(profile, 'DevToolsActivePort'), { force: true })
    const chrome = await openBrowser(executable, profile, [
      '--headless',
      '--remote-debugging-port=0',
      ...chromiumFlags({ sites: [site] }),
    ])
    const exited = once(chrome.process, 'exit')
    try {
      const browser = await chromium.connectOverCDP(`http://${await devToolsAddress(profile)}`)
      const page = await browser.contexts()[0].newPage()
      await until('the extension', () => page.goto(`${EXTENSION_ORIGIN}/sidepanel.html`).catch(() => false))
      const panel = new Panel(page)
      await panel.ready()
      await use(panel)
    } finally {
      // As when `npm start` is interrupted.
      chrome.remoteDebuggingPipes.outgoing.end()
      await exited
    }
  }

  site.script(
    { calls: [write('a.txt', 'kept')] },
    { text: 'Written.' },
    { calls: [read('a.txt')] },
    { text: 'Read.' },
  )
  await withPanel(async (panel) => {
    await panel.turnOn('DeepSeek', 0)
    await panel.ask('Write.')
  })
  await withPanel(async (panel) => {
    await panel.client.getByText('Written.').waitFor()
    if (name === 'chromium') expect((await panel.ask('Read.')).tools[0].text).toContain('kept')
    // Chrome has forgotten the site's permission, so the panel offers to turn the site on again.
    else await panel.page.getByRole('button', { name: 'Turn on DeepSeek' }).waitFor()
  })
})

test('a kept profile runs the service worker of the latest build', async () => {
  const profile = createProfile([])
  onTestFinished(() => rmSync(profile, { recursive: true, force: true, maxRetries: 5 }))
  const extension = join(profile, 'extension')
  cpSync(EXTENSION, extension, { recursive: true, filter: (path) => path !== join(EXTENSION, 'machine') })
  const manifest = JSON.parse(readFileSync(join(EXTENSION, 'manifest.json'), 'utf8'))
  expect(manifest.background.service_worker).toContain(manifest.version)

  for (const build of [1, 2, 3]) {
    writeFileSync(join(extension, 'background.js'), `self.build = ${build}`)
    const marked = { ...manifest, ...markBuild(extension, Date.now() + build * 40_000_000) }
    writeFileSync(join(extension, 'manifest.json'), JSON.stringify(marked))
    await using context = await launchChromium({ profile, extension })
    await expect.poll(() => context.serviceWorkers().at(-1)?.evaluate('self.build')).toBe(build)
  }
})
