import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import type { PageCommand, PageReport } from '../../protocol/chat-page.ts'
import type { Chat, ChatRequest, ReplyEvent, SiteSettings } from '../../protocol/chat.ts'
import type { TabRequest } from '../../protocol/tabs.ts'
import { wholeReply } from '../../sites/whole-reply.ts'
import type { Records } from '../records.ts'
import { createChat } from './index.ts'
import { WAITS } from './waits.ts'

const runtime = vi.hoisted(() => ({ sendMessage: vi.fn(), onConnect: { addListener: vi.fn() } }))
vi.mock('wxt/browser', () => ({ browser: { runtime } }))

const TAB = 7
const PATH = '/a/chat/s/one'
const OUR_TAB = { origin: 'https://chat.deepseek.com', tab: { id: TAB }, frameId: 0 }

const frame = (data: unknown) => `data: ${JSON.stringify(data)}\n\n`
const opening = (content: string) =>
  frame({ v: { response: { message_id: 2, status: 'WIP', fragments: [{ type: 'RESPONSE', content }] } } })
const FINISHED = `${frame({ p: 'response/status', v: 'FINISHED' })}event: close\n${frame({})}`
const RATE_LIMIT = `event: hint\n${frame({ type: 'error', finish_reason: 'rate_limit_reached' })}`

const requested: PageReport = { type: 'requested', path: PATH }
const data = (text: string): PageReport => ({ type: 'data', text })
const closed = (status = 200): PageReport => ({ type: 'closed', status })
const responding = (text: string) => [requested, data(text), closed()]

/** A document at the far end of a runtime port. It answers each send with the next of `responses`. */
class FakePage {
  readonly commands: PageCommand[] = []
  isOpen = true
  path: string
  #toBroker: ((message: unknown) => void)[] = []
  #onClose: (() => void)[] = []

  constructor(path: string, sender: object = OUR_TAB) {
    this.path = path
    runtime.onConnect.addListener.mock.lastCall![0]({
      name: 'chat-page',
      sender,
      onMessage: { addListener: (listener: () => void) => this.#toBroker.push(listener) },
      onDisconnect: { addListener: (listener: () => void) => this.#onClose.push(listener) },
      postMessage: (command: PageCommand) => queueMicrotask(() => this.#obey(command)),
      disconnect: () => (this.isOpen = false),
    })
  }

  say(report: unknown, id = this.commands.at(-1)!.id) {
    for (const listener of this.#toBroker) listener({ id, report })
  }

  close() {
    for (const listener of this.#onClose) listener()
  }

  #obey(command: PageCommand) {
    this.commands.push(command)
    if (command.type === 'look' && view) this.say({ type: 'view', path: this.path, ...view })
    if (command.type === 'stop' && onStop) this.say(onStop)
    if (command.type !== 'send') return
    sends.push({ at: performance.now(), journal: structuredClone([...stored.values()]), command })
    this.path = PATH
    for (const report of responses.shift() ?? []) this.say(report)
  }
}

let chat: Chat
let settings: SiteSettings
let stored: Map<string, unknown>
let pages: FakePage[]
let view: object | undefined
let onStop: PageReport | undefined
let responses: PageReport[][]
let sends: { at: number; journal: unknown[]; command: PageCommand }[]

function startBroker() {
  const keyOf = (store: string, key: unknown) => JSON.stringify([store, key])
  const records = {
    get: async (store: string, key: unknown) => stored.get(keyOf(store, key)),
    transaction: (store: string) => ({
      store: {
        put: (value: unknown, key: unknown) => stored.set(keyOf(store, key), value),
        delete: (key: unknown) => stored.delete(keyOf(store, key)),
      },
    }),
  }
  chat = createChat({ records: records as unknown as Records, settings: async () => settings })
}

beforeEach(() => {
  vi.useFakeTimers()
  settings = { enabled: true, gapMs: 0 }
  view = { hasComposer: true, hasMessages: true, hasChallenge: false }
  onStop = closed()
  stored = new Map()
  pages = []
  responses = []
  sends = []
  runtime.sendMessage.mockReset().mockImplementation(async (request: TabRequest) => {
    // The page calls before the service worker has named its tab.
    if (request.type === 'load-chat-tab')
      pages.push(await Promise.resolve().then(() => new FakePage(request.path)))
    return { tabId: TAB }
  })
  startBroker()
})
afterEach(() => void vi.useRealTimers())

const request = (changes: Partial<ChatRequest> = {}): ChatRequest => ({
  site: 'deepseek',
  thread: 't',
  conversation: 'new',
  text: 'hello',
  thinking: false,
  cursor: 'first',
  ...changes,
})
const NEXT = { conversation: 'continue', cursor: 'second' } as const

async function drain(stream: ReadableStream<ReplyEvent>) {
  const events = Array.fromAsync(stream)
  await vi.runAllTimersAsync()
  return wholeReply(await events)
}

async function ask(response?: PageReport[], changes?: Partial<ChatRequest>) {
  if (response) responses.push(response)
  return drain(await chat.send(request(changes)))
}

/** Starts a send, and lets it run as far as it can without time passing. */
async function start(response: PageReport[], changes?: Partial<ChatRequest>) {
  responses.push(response)
  const stream = await chat.send(request(changes))
  await vi.advanceTimersByTimeAsync(0)
  return stream
}

const GOOD = responding(opening('hi') + FINISHED)
const lastSend = () => chat.lastSend('deepseek', 't')
const wasShown = () => runtime.sendMessage.mock.calls.some(([{ type }]) => type === 'show-chat-tab')

test('tokens that arrive together are passed on together, in their order', async () => {
  const tokens = (...texts: string[]) =>
    texts.map((v) => frame({ p: 'response/fragments/-1/content', o: 'APPEND', v })).join('')
  responses.push([
    requested,
    data(opening('a') + tokens('b', 'c')),
    data(tokens('d', 'e') + FINISHED),
    closed(),
  ])
  const events = Array.fromAsync(await chat.send(request()))
  await vi.runAllTimersAsync()
  expect(await events).toMatchObject([
    { type: 'answer', text: 'abc' },
    { type: 'answer', text: 'de' },
    { type: 'end' },
  ])
})

describe('the journal', () => {
  test('is written before the send, and keeps the address from the sandbox', async () => {
    expect(await ask(GOOD)).toMatchObject({ answer: 'hi', fault: undefined })
    expect(sends[0]!.journal).toEqual([{ cursor: 'first', state: 'uncertain' }])
    expect(await lastSend()).toEqual({ cursor: 'first', state: 'answered' })
  })

  test('lets a restarted broker continue the conversation from its last reply', async () => {
    await ask(GOOD)
    startBroker()
    await ask(GOOD, NEXT)
    expect(runtime.sendMessage).toHaveBeenLastCalledWith(expect.objectContaining({ path: PATH }))
    expect(sends[1]!.command).toMatchObject({ conversation: { path: PATH, lastReply: '2' } })
  })

  test.each([
    ['rate_limit', responding(RATE_LIMIT), 'first', 'answered'],
    ['rate_limit', [requested, data('<h1>Slow down</h1>'), closed(429)], 'first', 'answered'],
    ['logged_out', responding('{"code":40003}'), 'first', 'answered'],
    ['conversation_lost', [{ type: 'unsent', kind: 'conversation_lost', detail: '' }], 'first', 'answered'],
    ['cut', responding(opening('half')), 'second', 'delivered'],
    ['silence', [requested, data(opening('half'))], 'second', 'delivered'],
    ['silence', [requested], 'second', 'uncertain'],
    ['cut', [requested, closed(0)], 'second', 'uncertain'],
    ['site_error', [requested, closed(502)], 'second', 'uncertain'],
  ] as [string, PageReport[], string, string][])(
    'after %s (%#), and nothing is resent',
    async (kind, response, cursor, state) => {
      await ask(GOOD)
      expect((await ask(response, NEXT)).fault?.kind).toBe(kind)
      expect(await lastSend()).toEqual({ cursor, state })
      expect(sends).toHaveLength(2)
    },
  )

  test('has no conversation to continue for an unknown thread', async () => {
    expect((await ask(undefined, NEXT)).fault?.kind).toBe('conversation_lost')
    expect(pages).toEqual([])
  })
})

describe('pacing', () => {
  async function spacing(first: PageReport[]) {
    responses.push(first, GOOD)
    const streams = [await chat.send(request()), await chat.send(request({ thread: 'other' }))]
    await Promise.all(streams.map(drain))
    return sends[1]!.at - sends[0]!.at
  }

  test.each([0, 5000])('a gap of %i ms is kept across threads, and nothing is added', async (gapMs) => {
    settings.gapMs = gapMs
    expect(await spacing(GOOD)).toBe(gapMs)
    expect(pages).toHaveLength(2)
  })

  test('a rate limit holds off every thread', async () => {
    expect(await spacing(responding(RATE_LIMIT))).toBe(WAITS.rateLimit)
  })

  test('a site turned off during the gap gets no send', async () => {
    settings.gapMs = 5000
    await ask(GOOD)
    const stream = await start(GOOD, NEXT)
    settings = { ...settings, enabled: false }
    expect((await drain(stream)).fault).toEqual({ kind: 'site_off' })
    expect(sends).toHaveLength(1)
  })

  test('a mute outlasts a restart, and ends on its date', async () => {
    const until = Date.now() / 1000 + 600
    await ask(responding(JSON.stringify({ data: { biz_code: 5, biz_data: { mute_until: until } } })))
    startBroker()
    expect((await ask()).fault).toEqual({ kind: 'muted', until })
    expect(sends).toHaveLength(1)
    vi.setSystemTime(until * 1000 + 1)
    expect((await ask(GOOD)).answer).toBe('hi')
  })
})

describe('cancelling', () => {
  test('drops a send that waits for its turn', async () => {
    const first = await start([requested])
    await (await start(GOOD, { thread: 'other' })).cancel()
    await drain(first)
    expect(sends).toHaveLength(1)
    expect(await chat.lastSend('deepseek', 'other')).toBeUndefined()
  })

  test('keeps the turn until the site has stopped', async () => {
    onStop = undefined
    await (await start([requested, data(opening('half'))])).cancel()
    const other = await start(GOOD, { thread: 'other' })
    await vi.advanceTimersByTimeAsync(WAITS.silence / 2)
    expect(pages[0]!.commands.map(({ type }) => type)).toContain('stop')
    expect(sends).toHaveLength(1)
    pages[0]!.say(closed())
    expect((await drain(other)).answer).toBe('hi')
    expect(await lastSend()).toMatchObject({ state: 'delivered' })
  })

  test('before the request has left, takes the journal entry back', async () => {
    onStop = { type: 'unsent', kind: 'page_changed', detail: '' }
    await (await start([])).cancel()
    expect(await lastSend()).toBeUndefined()
  })
})

describe('every wait ends in a named fault', () => {
  test.each([
    ['tab_lost', undefined],
    ['page_changed', { hasComposer: false }],
    ['logged_out', { hasComposer: false, path: '/sign_in' }],
    ['captcha', { hasChallenge: true }],
    ['conversation_lost', { hasMessages: false }],
    ['conversation_lost', { path: '/' }],
  ])('%s, for a page that shows %o', async (kind, shown) => {
    await ask(GOOD)
    pages[0]!.close()
    view = shown && { ...view, ...shown }
    expect((await ask(undefined, NEXT)).fault?.kind).toBe(kind)
    expect(sends).toHaveLength(1)
    expect(wasShown()).toBe(kind === 'logged_out' || kind === 'captcha')
  })

  test('a challenge that is still there is not reloaded away', async () => {
    await ask(responding(RATE_LIMIT))
    view = { ...view, hasChallenge: true }
    expect((await ask()).fault?.kind).toBe('captcha')
    expect(pages).toHaveLength(1)
  })

  test('a service worker that never answers', async () => {
    runtime.sendMessage.mockImplementation(() => new Promise(() => {}))
    expect((await ask()).fault?.kind).toBe('tab_lost')
  })

  test('a page that makes no request says what it was waiting for', async () => {
    onStop = { type: 'unsent', kind: 'page_changed', detail: 'No send button.' }
    expect((await ask([])).fault).toEqual({ kind: 'page_changed', detail: 'No send button.' })
    expect((await ask([], { text: 'x'.repeat(200_000) })).fault?.kind).toBe('too_long')
  })

  test('keep-alive frames do not prolong a silence, and the reply is stopped', async () => {
    const stream = await start([requested, data(opening('half'))])
    await vi.advanceTimersByTimeAsync(WAITS.silence - 1)
    pages[0]!.say(data(': keep-alive\n\n'))
    await vi.advanceTimersByTimeAsync(WAITS.explanation + WAITS.stop)
    expect(pages[0]!.commands.map(({ type }) => type)).toContain('stop')
    expect((await drain(stream)).fault?.kind).toBe('silence')
  })
})

describe('what is not trusted', () => {
  test.each([
    { tab: { id: TAB + 1 } },
    { tab: undefined },
    { frameId: 3 },
    { origin: 'https://example.com' },
  ])('a port from %o is told nothing, and not heard', async (sender) => {
    const stream = await start([requested])
    const stranger = new FakePage(PATH, { ...OUR_TAB, ...sender })
    await vi.advanceTimersByTimeAsync(0)
    stranger.say(data(opening('forged') + FINISHED), sends[0]!.command.id)
    pages[0]!.say(data(opening('real') + FINISHED))
    expect((await drain(stream)).answer).toBe('real')
    expect(stranger.commands).toEqual([])
  })

  test('the tab cannot answer under another request, or outside the schema', async () => {
    await ask(GOOD)
    const stream = await start([requested], NEXT)
    pages[0]!.say(data(opening('stale') + FINISHED), sends[0]!.command.id)
    pages[0]!.say({ type: 'data', text: 7 })
    pages[0]!.say({ type: 'unsent', kind: 'muted', detail: '' })
    pages[0]!.say(data(opening('real') + FINISHED))
    expect(await drain(stream)).toMatchObject({ answer: 'real', fault: undefined })
  })

  test('an address that is not a conversation is never stored', async () => {
    await ask([{ type: 'requested', path: '@example.com/' }, data(opening('hi') + FINISHED)])
    expect(JSON.stringify([...stored.values()])).not.toContain('example.com')
  })

  test.each([{ site: 'toString' }, { text: ' \n' }, { thread: '' }, { conversation: 'both' }, { cursor: 1 }])(
    'the request %o is rejected by name',
    async (changes) => {
      await expect(chat.send(request(changes as object))).rejects.toThrow(Object.keys(changes)[0])
    },
  )

  test('no tab opens for a site that is off, or for a message over its limit', async () => {
    expect((await ask(undefined, { text: 'x'.repeat(3_000_000) })).fault?.kind).toBe('too_long')
    settings.enabled = false
    expect((await ask()).fault?.kind).toBe('site_off')
    expect(pages).toEqual([])
  })
})
