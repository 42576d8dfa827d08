import type { Page } from 'playwright-core'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { faultKindOf } from '../../packages/chat-provider/src/faults.ts'
import { Hold, startDeepSeek, type DeepSeekStandIn, type Reply, type Send } from '../sites/deepseek/index.ts'
import type { Panel } from '../support/panel.ts'
import { Sidecar } from '../support/sidecar.ts'
import { WORKSPACE } from '../support/stored-files.ts'
import type { Turn } from '../support/turn.ts'
import { until } from '../support/until.ts'

const ORIGIN = 'https://chat.deepseek.com'
const TWO_HALVES = 'Opening words, and then a long enough stretch of text before the closing words.'

let site: DeepSeekStandIn
let sidecar: Sidecar
let panel: Panel

async function launch(gapSeconds?: number): Promise<void> {
  site = await startDeepSeek()
  sidecar = await Sidecar.launch([site])
  panel = await sidecar.openPanel()
  await panel.turnOn('DeepSeek', gapSeconds)
}

async function quit(): Promise<void> {
  await sidecar?.close()
  await site?.close()
}

const siteTabs = (): Page[] => sidecar.context.pages().filter((page) => page.url().startsWith(ORIGIN))
const agentTab = (): Page => siteTabs().at(-1)!
const lastSend = (): Send => site.sends.at(-1)!
const outcomeOf = ({ reason }: Turn) => (reason.kind === 'error' ? faultKindOf(reason.error) : reason.kind)

function ask(...replies: Reply[]): Promise<Turn> {
  site.script(...replies)
  return panel.ask('Go on.')
}

/** Starts a turn, and waits until the first half of its reply is in the panel. */
async function askAndHold(): Promise<{ hold: Hold; number: number }> {
  const hold = new Hold()
  const mark = `Reply ${site.sends.length}.`
  site.script({ text: `${mark} ${TWO_HALVES}`, hold })
  const number = await panel.send('Take your time.')
  await panel.client.getByText(`${mark} Opening`).waitFor()
  return { hold, number }
}

/** The next turn must complete with one send, which follows `previous` in its conversation. */
async function expectToContinueFrom({ conversation, replyId }: Send): Promise<void> {
  const count = site.sends.length
  expect((await ask({ text: 'Still here.' })).answer).toBe('Still here.')
  expect(site.sends.slice(count)).toMatchObject([{ conversation, parentId: replyId, overlapped: false }])
}

/** The next turn must complete with one send, which opens a new conversation. */
async function expectToStartAnew(): Promise<void> {
  const count = site.sends.length
  expect((await ask({ text: 'Afresh.' })).answer).toBe('Afresh.')
  expect(site.sends.slice(count)).toMatchObject([{ parentId: null }])
}

async function activeTabUrl(): Promise<string | undefined> {
  return panel.page.evaluate('chrome.tabs.query({ active: true }).then(([tab]) => tab.url)')
}

async function typeAsUser(tab: Page, text: string): Promise<void> {
  site.script({ text: `About ${text}` })
  await tab.locator('textarea').fill(text)
  await tab.locator('textarea').press('Enter')
  await tab.getByText(`About ${text}`).waitFor()
  await until('the reply to end', () => lastSend().endMs !== undefined)
}

describe('one session, with no gap', () => {
  beforeAll(() => launch(0))
  afterAll(quit)
  afterEach(() => {
    for (const quirk of Object.keys(site.quirks)) Reflect.deleteProperty(site.quirks, quirk)
  })

  test("opens a background tab of its own, and leaves the user's tab as it is", async () => {
    const own = await sidecar.context.newPage()
    await own.goto(ORIGIN)
    await own.locator('textarea').fill('my draft')

    const turn = await ask({ thinking: 'Hm.', text: 'Hello, 世界 😀' })
    expect(turn.answer).toBe('Hello, 世界 😀')
    expect(site.sends).toMatchObject([{ conversation: 'c1', parentId: null, thinking: true, search: false }])
    expect(siteTabs().map((tab) => tab.url())).toEqual([`${ORIGIN}/`, site.urlOf('c1')])
    expect(await activeTabUrl()).toBe(`${ORIGIN}/`)
    expect(await own.locator('textarea').inputValue()).toBe('my draft')

    // A page that loads now has the content scripts, and they must not hook it.
    const first = lastSend()
    await own.reload()
    await typeAsUser(own, 'my own question')
    expect(await own.evaluate('String(XMLHttpRequest.prototype.send)')).toContain('function send()')
    expect(await agentTab().evaluate('String(XMLHttpRequest.prototype.send)')).not.toContain(
      'function send()',
    )
    await expectToContinueFrom(first)
    await own.close()
  })

  test('finishes a reply while the service worker stops', async () => {
    const { hold, number } = await askAndHold()
    await sidecar.stopServiceWorker()
    hold.release()
    expect((await panel.turn(number)).answer).toContain(TWO_HALVES)
  })

  test('reopens a closed tab at its conversation, in Chinese too, and registers its scripts again', async () => {
    site.quirks.chinese = true
    await agentTab().evaluate('localStorage.clear()')
    await agentTab().close()
    await panel.page.evaluate('chrome.scripting.unregisterContentScripts()')
    await sidecar.stopServiceWorker()
    await expectToContinueFrom(lastSend())
    expect(lastSend()).toMatchObject({ thinking: true, search: false })
  })

  test("Stop presses the site's stop control", async () => {
    const { number } = await askAndHold()
    await panel.client.getByRole('button', { name: 'Stop generating' }).click()
    expect(outcomeOf(await panel.turn(number))).toBe('aborted')
    await expect.poll(() => lastSend().stopped).toBe(true)
    await expectToContinueFrom(lastSend())
  })

  test('a tab closed during a reply ends the turn, and nothing is sent twice', async () => {
    const { number } = await askAndHold()
    const interrupted = lastSend()
    await agentTab().close()
    expect(outcomeOf(await panel.turn(number))).toBe('tab_lost')
    expect(lastSend()).toBe(interrupted)
    await expectToContinueFrom(interrupted)
  })

  test.each([
    ['cut', 'cut'],
    ['server_error', 'site_error'],
    ['content_filter', 'content_filter'],
  ] as const)('a reply that ends in %s runs none of its calls', async (fault, kind) => {
    const turn = await ask({ calls: [{ name: 'glob', arguments: { pattern: '*' } }], fault })
    expect([outcomeOf(turn), turn.tools]).toEqual([kind, []])
    await expectToContinueFrom(lastSend())
  })

  test("follows the page's own retry of a dropped request", async () => {
    expect((await ask({ fault: 'dropped' }, { text: 'Second try.' })).answer).toBe('Second try.')
  })

  test('logged out brings the tab forward, and a login resumes the conversation', async () => {
    const before = lastSend()
    expect(outcomeOf(await ask({ fault: 'logged_out' }))).toBe('logged_out')
    await expect.poll(activeTabUrl).toBe(`${ORIGIN}/sign_in`)
    const refused = lastSend()
    expect(outcomeOf(await ask())).toBe('logged_out')
    expect(lastSend()).toBe(refused)

    await agentTab().getByRole('button', { name: 'Log in' }).click()
    await agentTab().locator('textarea').waitFor()
    await expectToContinueFrom(before)
  })

  test.each(['after', 'before'])('a challenge %s the request is left to the user', async (when) => {
    const before = lastSend()
    site.quirks.challengeFirst = when === 'before'
    await agentTab().close()
    expect(outcomeOf(await (when === 'after' ? ask({ fault: 'captcha' }) : ask()))).toBe('captcha')
    await expect.poll(activeTabUrl).toBe(site.urlOf(before.conversation))
    const count = site.sends.length
    expect(outcomeOf(await ask())).toBe('captcha')

    // The page now tries the abandoned message, which nobody is waiting for.
    site.quirks.challengeFirst = false
    await agentTab().getByRole('button', { name: 'Confirm' }).click()
    await agentTab().getByText('Network error.').waitFor()
    expect(site.sends).toHaveLength(count)
    await expectToContinueFrom(before)
  })

  test('sends nothing when the composer does not hold the whole message', async () => {
    const before = lastSend()
    site.quirks.composerChars = 5
    await agentTab().close()
    expect(outcomeOf(await ask())).toBe('too_long')
    expect(lastSend()).toBe(before)
  })

  test('leaves a conversation that the user wrote in', async () => {
    await expectToContinueFrom(lastSend())
    await typeAsUser(agentTab(), 'an aside')
    await expectToStartAnew()
  })

  test('leaves a conversation that was deleted', async () => {
    site.deleteConversation(lastSend().conversation)
    await agentTab().close()
    await expectToStartAnew()
  })

  test('gives up a tab that the user took to a conversation of their own', async () => {
    const taken = agentTab()
    await taken.goto(site.urlOf('c2'))
    await expectToContinueFrom(lastSend())
    expect(taken.url()).toBe(site.urlOf('c2'))
    expect(siteTabs()).toHaveLength(2)
  })

  test('a mute stops every send, also after a restart', async () => {
    expect(outcomeOf(await ask({ fault: 'muted' }))).toBe('muted')
    const refused = lastSend()
    await sidecar.restart()
    panel = await sidecar.openPanel()
    expect(outcomeOf(await ask())).toBe('muted')
    expect(lastSend()).toBe(refused)
  })
})

describe('two sessions, with the default gap', () => {
  beforeAll(() => launch())
  afterAll(quit)

  test('take turns, keep the gap, and both wait out a rate limit', async () => {
    const read: Reply = { calls: [{ name: 'read', arguments: { file_path: 'none.txt' } }] }
    site.script(read, { fault: 'rate_limit' }, { text: 'Done.' }, { text: 'Done.' })
    const start = async (text: string): Promise<string> => {
      const { sessionId } = await panel.call<{ sessionId: string }>('session.create', { cwd: WORKSPACE })
      await panel.call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
      return sessionId
    }
    for (const session of await Promise.all([start('First task.'), start('Second task.')])) {
      const end = await until('the turn to end', async () =>
        (await panel.events(session)).find((event) => event.type === 'turn/end'),
      )
      expect(end.data).toMatchObject({ reason: { kind: 'completed' } })
    }

    const { sends } = site
    expect(sends.map(({ overlapped }) => overlapped)).toEqual([false, false, false, false])
    expect(sends.filter(({ conversation }) => conversation === 'c1').map(({ parentId }) => parentId)).toEqual(
      [null, 2],
    )
    // Lower bounds between arrivals, which a slow machine can only widen.
    const waits = sends.slice(1).map((send, index) => send.atMs - sends[index]!.atMs)
    expect(Math.min(...waits)).toBeGreaterThanOrEqual(5000)
    expect(waits[1]).toBeGreaterThanOrEqual(10_000)
  })
})
