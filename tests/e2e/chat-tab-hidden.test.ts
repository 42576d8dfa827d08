import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { chromium } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { findBrowser } from '../../scripts/browser.ts'
import { EXTENSION } from '../../scripts/paths.ts'
import { startDeepSeek, type Reply } from '../sites/deepseek/index.ts'
import { chromiumFlags, devToolsAddress, type StandIn } from '../support/chromium.ts'
import { Panel } from '../support/panel.ts'
import { createProfile, EXTENSION_ORIGIN } from '../support/sidecar.ts'
import { until } from '../support/until.ts'

const PANEL = `${EXTENSION_ORIGIN}/sidepanel.html`

/** Chromium without Playwright's flags, which turn throttling off. Returns its DevTools address. */
async function launchPlain(site: StandIn): Promise<string> {
  const profile = createProfile([site])
  const flags = chromiumFlags({ extension: EXTENSION, sites: [site] })
  const browser = spawn(
    findBrowser(),
    [
      ...flags,
      '--headless',
      '--lang=en-US',
      '--remote-debugging-port=0',
      `--user-data-dir=${profile}`,
      'about:blank',
    ],
    { stdio: 'ignore' },
  )
  const exited = once(browser, 'exit')
  onTestFinished(async () => {
    browser.kill()
    await exited
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 })
  })
  return devToolsAddress(profile)
}

async function findTarget(address: string, url: string): Promise<{ id: string }> {
  return until(url, async () => {
    const targets = (await (await fetch(`http://${address}/json`)).json()) as { id: string; url: string }[]
    return targets.find((target) => target.url.startsWith(url))
  })
}

/** Attaches to the panel alone, and accepts its prompt. */
async function acceptPrompt(address: string): Promise<void> {
  const socket = new WebSocket(`ws://${address}/devtools/page/${(await findTarget(address, PANEL)).id}`)
  await once(socket, 'open')
  const params = { expression: 'document.querySelector("dialog form").requestSubmit()', userGesture: true }
  socket.send(JSON.stringify({ id: 1, method: 'Runtime.evaluate', params }))
  await once(socket, 'message')
  socket.close()
}

test('a turn runs in a tab that was never shown, on a page that needs animation frames', async () => {
  const read: Reply = { calls: [{ name: 'read', arguments: { file_path: 'none.txt' } }] }
  const site = await startDeepSeek([read, read, { thinking: 'Hm.', text: 'Done unseen.' }])
  onTestFinished(() => site.close())
  site.quirks.enablesOnFrame = true
  const address = await launchPlain(site)
  await findTarget(address, `${EXTENSION_ORIGIN}/background`)

  // Playwright makes a tab look visible, so it leaves while the task waits for the site to be turned on.
  const before = await chromium.connectOverCDP(`http://${address}`)
  const panel = new Panel(
    before
      .contexts()[0]!
      .pages()
      .find((page) => page.url() === 'about:blank')!,
  )
  await panel.page.goto(PANEL)
  await panel.ready()
  const number = await panel.send('Work out of sight.')
  await panel.page.getByRole('spinbutton').fill('0')
  await before.close()

  await acceptPrompt(address)
  await until('the last reply', () => site.sends[2]?.endMs !== undefined)
  expect(site.sends.map(({ conversation, hidden }) => [conversation, hidden])).toEqual([
    ['c1', true],
    ['c1', true],
    ['c1', true],
  ])

  const after = await chromium.connectOverCDP(`http://${address}`)
  const page = after
    .contexts()[0]!
    .pages()
    .find((candidate) => candidate.url() === PANEL)!
  expect((await new Panel(page).turn(number)).answer).toBe('Done unseen.')
  await after.close()
})
