import { afterEach, expect, test, vi } from 'vitest'
import type { ChatFaultKind } from '../../../src/protocol/chat.ts'
import { FAULT_CODES, faultKindOf } from '../src/faults.ts'
import { echoCalls, startDsh } from './dsh.ts'
import { answer, FakeChat, refusal } from './fake-chat.ts'

const CUT_CALL = `Checking.${echoCalls('never').slice(0, 55)}`
const rateLimit = refusal({ kind: 'rate_limit' })

/** Runs a turn with dsh's waits between retries skipped. */
async function sayWithoutWaiting(chat: FakeChat) {
  const dsh = await startDsh(chat)
  vi.useFakeTimers({ toFake: ['setTimeout'] })
  dsh.ctx.on('session/event', (_session, event) => {
    if (event.type === 'llm/retry') setImmediate(() => vi.runOnlyPendingTimers())
  })
  return { dsh, end: await dsh.say('Go') }
}
afterEach(() => void vi.useRealTimers())

const finalKinds = (Object.keys(FAULT_CODES) as ChatFaultKind[]).filter((kind) => kind !== 'rate_limit')

test.each(finalKinds)('%s ends the turn after one send, and runs no call', async (kind) => {
  const chat = new FakeChat([
    {
      state: 'delivered',
      events: [
        { type: 'answer', text: echoCalls('never') },
        { type: 'end', fault: { kind, detail: 'the cause' } },
      ],
    },
  ])
  const dsh = await startDsh(chat)
  const end = await dsh.say('Go')

  expect(end).toMatchObject({
    kind: 'error',
    error: { message: expect.stringMatching(/DeepSeek.*the cause/) },
  })
  expect(end?.kind === 'error' && faultKindOf(end.error)).toBe(kind)
  expect(chat.sends).toHaveLength(1)
  expect(dsh.ran).toEqual([])
})

test('a mute names its date', async () => {
  const until = new Date(2027, 2, 14, 9, 30).getTime() / 1000
  const dsh = await startDsh(new FakeChat([refusal({ kind: 'muted', until })]))
  expect(await dsh.say('Go')).toMatchObject({
    error: { message: expect.stringContaining('until 2027-03-14 09:30') },
  })
})

test('a stream that closes without an end is a cut, and a failed send is a lost tab', async () => {
  const chat = new FakeChat([{ state: 'delivered', events: [{ type: 'answer', text: echoCalls('never') }] }])
  const dsh = await startDsh(chat)
  expect(await dsh.say('Go')).toMatchObject({ error: { code: 'CUT' } })
  expect(await dsh.say('Again')).toMatchObject({ error: { code: 'TAB_LOST' } })
  expect(dsh.ran).toEqual([])
})

test('a rate limit backs off from 10 s, doubling, and gives up after five retries', async () => {
  const chat = new FakeChat(Array.from({ length: 6 }, () => rateLimit))
  const { dsh, end } = await sayWithoutWaiting(chat)

  expect(dsh.events('llm/retry').map(({ data }) => data.delayMs / 1000)).toEqual([10, 20, 40, 80, 160])
  expect(end).toMatchObject({ error: { code: 'RATE_LIMIT' } })
  expect(chat.sends).toHaveLength(6)
  expect(dsh.streamedText().match(/too frequent/g)).toHaveLength(1)
})

test("a failure after a retry is streamed as text too, since dsh's client then hides the error", async () => {
  const chat = new FakeChat([
    rateLimit,
    refusal({ kind: 'muted', detail: '![a](b)' }),
    refusal({ kind: 'captcha' }),
  ])
  const { dsh, end } = await sayWithoutWaiting(chat)
  await dsh.say('Again')

  expect(end).toMatchObject({ error: { code: 'MUTED' } })
  expect(dsh.streamedText()).toMatch(/^DeepSeek has muted this account\. .* \(!\\\[a\\\]\(b\)\)$/)
  expect(dsh.events('assistant/message')).toEqual([])
})

test('a retry sends the withdrawn results again, and runs no call twice', async () => {
  const chat = new FakeChat([answer(echoCalls('once')), rateLimit, answer('Done.')])
  const { dsh, end } = await sayWithoutWaiting(chat)

  expect(end).toEqual({ kind: 'completed' })
  expect(chat.sends[2]).toEqual(chat.sends[1])
  expect(dsh.ran).toEqual(['once'])
})

test('asks again after a broken call and after a reply that is all thinking', async () => {
  const chat = new FakeChat([
    answer(CUT_CALL),
    answer('', echoCalls('draft')),
    answer(echoCalls('real')),
    answer('Done.'),
  ])
  const dsh = await startDsh(chat)

  expect(await dsh.say('Go')).toEqual({ kind: 'completed' })
  expect(chat.sends[1]).toMatchObject({
    conversation: 'continue',
    text: expect.stringContaining('middle of a call'),
  })
  expect(chat.sends[2]?.text).toContain('only in the thinking')
  expect(chat.sends[3]?.text).toMatch(/^<dsh:result/)
  expect(dsh.ran).toEqual(['real'])
  expect(dsh.streamedText()).toBe('Checking.Done.')
})

test('stops with the reason after asking twice, also across a retry', async () => {
  const chat = new FakeChat([answer(CUT_CALL), rateLimit, answer(CUT_CALL), answer(CUT_CALL)])
  const { dsh, end } = await sayWithoutWaiting(chat)

  expect(end).toMatchObject({
    error: { code: 'REPLY_TRUNCATED', message: expect.stringContaining('middle of a call') },
  })
  expect(chat.sends.filter((send) => send.text.includes('<dsh:user>'))).toHaveLength(1)
  expect(chat.sends).toHaveLength(4)
  expect(dsh.ran).toEqual([])
})
