import { unzipSync } from 'fflate'
import { readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { Hold } from '../sites/deepseek/index.ts'
import { ESCALATION, read, write } from '../support/calls.ts'
import { openForTest } from '../support/fixture.ts'
import { Panel } from '../support/panel.ts'
import { EXTENSION_ORIGIN, Sidecar } from '../support/sidecar.ts'
import { until } from '../support/until.ts'

const LONG_ANSWER = `Beginning. ${'And so on. '.repeat(20)}The end.`

describe('the grant prompt', () => {
  test('holds a turn back, and nothing reaches the site unless the user accepts', async () => {
    const { site, sidecar, panel } = await openForTest({ turnOn: false })
    const prompt = panel.page.getByRole('dialog')
    const siteTabs = () => sidecar.context.pages().filter((page) => page.url().includes(site.host))
    site.script({ text: 'Hello.' })

    const declined = await panel.send('Say hello.')
    expect(await prompt.innerText()).toMatch(/terms restrict automation[^]*have been muted[^]*your code/)
    await prompt.getByRole('button', { name: 'Not now' }).click()
    expect((await panel.turn(declined)).reason).toMatchObject({ error: { code: 'SITE_OFF' } })
    expect([site.sends, siteTabs()]).toEqual([[], []])

    const accepted = await panel.send('Say hello now.')
    expect(await prompt.getByRole('spinbutton').inputValue()).toBe('5')
    await prompt.getByRole('button', { name: 'Accept and turn on' }).click()
    expect((await panel.turn(accepted)).answer).toBe('Hello.')
  })

  test('goes away when the waiting turn is stopped, and its message is never sent', async () => {
    const { site, panel } = await openForTest({ turnOn: false })
    const number = await panel.send('Say hello.')
    await panel.page.getByRole('dialog').waitFor()
    await panel.call('session.cancel', { sessionId: (await panel.session()).sessionId })
    expect((await panel.turn(number)).reason.kind).toBe('aborted')
    await panel.page.getByRole('dialog').waitFor({ state: 'hidden' })

    await panel.turnOn('DeepSeek', 0)
    site.script({ text: 'Second.' })
    expect((await panel.ask('Again.')).answer).toBe('Second.')
    expect(site.sends).toHaveLength(1)
  })

  test('turns the site off again, and follows a permission that the browser took away', async () => {
    const { panel } = await openForTest()
    const held = () => panel.page.evaluate('chrome.permissions.getAll().then((all) => all.origins)')
    expect(await held()).toEqual(['https://chat.deepseek.com/*'])
    await panel.page.getByRole('button', { name: 'DeepSeek is on' }).click()
    await panel.page.getByRole('button', { name: 'Turn off' }).click()
    await expect.poll(held).toEqual([])

    await panel.turnOn('DeepSeek')
    await panel.page.evaluate(`chrome.permissions.remove({ origins: ['https://chat.deepseek.com/*'] })`)
    await panel.page.getByRole('button', { name: 'Turn on DeepSeek' }).waitFor()
  })
})

test('thinking and answer stream into two panels that share the host', async () => {
  const { site, sidecar, panel } = await openForTest()
  await panel.page.evaluate(`chrome.windows.create({ url: 'about:blank#second' })`)
  const tab = await until('a second window', () =>
    sidecar.context.pages().find((page) => page.url().endsWith('#second')),
  )
  const other = await sidecar.openPanel(tab)

  const hold = new Hold()
  site.script({ thinking: 'Pondering the request.', text: LONG_ANSWER, hold })
  await panel.send('Tell me a story.')
  for (const { client } of [panel, other]) {
    await client.getByText('Pondering the request.').waitFor()
    await client.getByText('Beginning.').waitFor()
    expect(await client.getByText('The end.').count()).toBe(0)
  }
  hold.release()
  for (const { client } of [panel, other]) await client.getByText('The end.').waitFor()
  expect(site.sends).toHaveLength(1)
})

test('a turn goes on without the panel and the service worker, and a reopened panel catches up', async () => {
  const { site, sidecar, panel } = await openForTest()
  const hold = new Hold()
  site.script(
    { calls: [write('a.txt', 'made unseen')], hold },
    { calls: [read('a.txt')] },
    { calls: [write('/workspace/b.txt', 'b', ESCALATION)] },
    { text: 'Finished while you were away.' },
  )
  const number = await panel.send('Work by yourself.')
  await hold.reached
  await panel.page.close()
  await sidecar.stopServiceWorker()
  hold.release()
  await until('the third send', () => site.sends[2]?.endMs !== undefined)
  expect(site.sends[2].text).toContain('made unseen')

  const reopened = new Panel(await sidecar.clickToolbarIcon())
  await reopened.approval('allow').click()
  await reopened.client.getByText('Finished while you were away.').waitFor()
  expect((await reopened.turn(number)).tools.map((tool) => tool.isError)).toEqual([false, false, false])
})

test('the panel starts a new host when the offscreen page is closed', async () => {
  const { site, panel, run } = await openForTest()
  await run(write('a.txt', 'kept'))
  const reloaded = panel.page.waitForEvent('load')
  await panel.page.evaluate('void chrome.offscreen.closeDocument()')
  await reloaded
  await panel.ready()
  expect((await run(read('a.txt')))[0].text).toContain('kept')
  expect(site.sends.at(-1).conversation).toBe('c1')
})

test('an acknowledged write, the transcript and a setting outlive a killed browser', async () => {
  const { site, sidecar } = await openForTest()
  // Chrome is slow to save the site's permission, and saves it for certain when it quits.
  await sidecar.restart()
  const panel = await sidecar.openPanel()
  await panel.call('settings.update', { ns: 'shell', patch: { timeoutMs: 123_456 } })
  site.script({ calls: [write('a.txt', 'acknowledged')] }, { fault: 'silence' })
  await panel.send('Write a file, please.')
  await until('the result to reach the site', () => site.sends[1])
  await sidecar.restart('kill')

  const reopened = await sidecar.openPanel()
  await reopened.openOldestSession()
  await reopened.client.getByRole('button', { name: 'Open a.txt' }).waitFor()
  expect((await reopened.turn(1)).tools).toMatchObject([{ name: 'write', isError: false }])
  expect(JSON.stringify(await reopened.call('settings.describe'))).toContain('"timeoutMs":123456')
  site.script({ calls: [read('a.txt')] }, { text: 'Done.' })
  expect((await reopened.ask('Read it.')).tools[0].text).toContain('acknowledged')
})

test('records of a later version are left alone, and the panel says why it cannot start', async () => {
  const sidecar = await Sidecar.launch([])
  onTestFinished(() => sidecar.close())
  const tab = await sidecar.extensionTab()
  await tab.evaluate(() => new Promise((done) => (indexedDB.open('broker', 99).onsuccess = () => done(null))))
  const page = await sidecar.clickToolbarIcon()
  await page.getByRole('status').getByText('stored by a later version').waitFor()
  expect(await tab.evaluate(() => indexedDB.databases())).toEqual([{ name: 'broker', version: 99 }])
})

test('a reply cannot load an image or run markup, and its link opens only on a click', async () => {
  const { site, sidecar, panel } = await openForTest()
  const requested = []
  panel.page.on('response', (response) => requested.push(response.url()))
  const origin = `https://${site.host}`
  site.script({ text: `![x](${origin}/leak.png) <img src="${origin}/leak2.png"> [a link](${origin}/linked)` })
  await panel.ask('Show me.')
  await panel.client.getByText('<img src=').waitFor()
  const image = panel.client.locator(`img[src="${origin}/leak.png"]`)
  await expect.poll(() => image.evaluate((element) => element.complete)).toBe(true)
  expect(requested.filter((url) => !url.startsWith(EXTENSION_ORIGIN))).toEqual([])

  await panel.client.getByRole('link', { name: 'a link' }).click()
  await until('the link to open', () =>
    sidecar.context.pages().find((page) => page.url() === `${origin}/linked`),
  )
})

test("the session's log downloads as a zip", async () => {
  const { panel, run } = await openForTest()
  await run(write('a.txt', 'in the log'))
  const download = panel.page.waitForEvent('download')
  await panel.client.getByRole('button', { name: /session log/i }).click()
  const entries = unzipSync(readFileSync(await (await download).path()))
  expect(new TextDecoder().decode(entries['session.jsonl'])).toContain('in the log')
})
