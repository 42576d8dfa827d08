import { expect, test, vi } from 'vitest'
import { echoCalls, startDsh } from './dsh.ts'
import { answer, FakeChat, refusal, type Scripted } from './fake-chat.ts'

const SUMMARY = '## Primary Request and Intent\n- Echo things'
const conversations = (chat: FakeChat) => chat.sends.map((send) => send.conversation)

/** A session of one turn with one call, whose site then follows `script`. */
async function afterOneTurn(...script: Scripted[]) {
  const chat = new FakeChat([answer(echoCalls('first '.repeat(400))), answer('Echoed.'), ...script])
  const dsh = await startDsh(chat)
  await dsh.say('Echo something')
  chat.sends.length = 0
  return { chat, dsh, restart: (id?: string) => startDsh(chat, { id, seed: dsh.agent.session.events }) }
}

function expectReplay(text: string | undefined, last: string): void {
  expect(text).toMatch(
    /^\[DSH Sidecar\][^]*## echo[^]*Echo something[^]*call▁begin｜>echo[^]*echoed first[^]*Echoed\./,
  )
  expect(text?.endsWith(`<dsh:user>\n${last}\n</dsh:user>`)).toBe(true)
}

test('continues the conversation after a restart', async () => {
  const { chat, restart } = await afterOneTurn(answer('Again.'))
  await (await restart()).say('Next')
  expect(chat.sends).toMatchObject([{ conversation: 'continue', text: '<dsh:user>\nNext\n</dsh:user>' }])
})

test.each([
  ['before any text', ''],
  ['in the middle of the reply', `Half a reply ${echoCalls('never')}`],
])('continues it after Stop %s', async (_, text) => {
  const { chat, dsh, restart } = await afterOneTurn(
    { state: 'delivered', events: [{ type: 'answer', text }], hangs: true },
    answer('Resumed.'),
  )
  const turn = dsh.say('Stopped task')
  await vi.waitUntil(() => chat.sends.length === 1 && dsh.streamedText().endsWith(text.slice(0, 12)))
  dsh.agent.cancel({ kind: 'user' })

  expect(await turn).toMatchObject({ kind: 'aborted' })
  await vi.waitUntil(() => chat.cancelled === 1)
  await (await restart()).say('Next')
  expect(conversations(chat)).toEqual(['continue', 'continue'])
  expect(chat.sends[1]?.text).toMatch(/none of its calls ran[^]*Next/)
  expect(chat.sends[1]?.text).not.toContain('Stopped task')
  expect(dsh.ran).toHaveLength(1)
})

test('sends a refused message with the next one', async () => {
  const { chat, dsh } = await afterOneTurn(refusal({ kind: 'logged_out' }), answer('Both.'))
  await dsh.say('Refused')
  await dsh.say('Next')
  expect(chat.sends[1]).toMatchObject({
    conversation: 'continue',
    text: '<dsh:user>\nRefused\n</dsh:user>\n\n<dsh:user>\nNext\n</dsh:user>',
  })
})

test('does not repeat a message whose reply was cut', async () => {
  const { chat, dsh } = await afterOneTurn({ ...refusal({ kind: 'cut' }), state: 'delivered' }, answer('On.'))
  await dsh.say('Delivered')
  await dsh.say('Next')
  expect(chat.sends[1]?.conversation).toBe('continue')
  expect(chat.sends[1]?.text).not.toContain('Delivered')
})

test('starts anew when the last send may not have arrived', async () => {
  const { chat, dsh } = await afterOneTurn(
    { ...refusal({ kind: 'tab_lost' }), state: 'uncertain' },
    answer('On.'),
  )
  await dsh.say('Unsure')
  await dsh.say('Next')
  expect(conversations(chat)).toEqual(['continue', 'new'])
  expectReplay(chat.sends[1]?.text, 'Next')
})

test('starts anew within the step when the conversation is gone', async () => {
  const { chat, dsh } = await afterOneTurn(refusal({ kind: 'conversation_lost' }), answer('On.'))
  expect(await dsh.say('Next')).toEqual({ kind: 'completed' })
  expect(conversations(chat)).toEqual(['continue', 'new'])
  expectReplay(chat.sends[1]?.text, 'Next')
})

test('gives a fork a conversation of its own', async () => {
  const { chat, restart } = await afterOneTurn(answer('Forked.'))
  await (await restart('fork')).say('Next')
  expect(chat.sends).toMatchObject([{ conversation: 'new', thread: 'fork' }])
  expectReplay(chat.sends[0]?.text, 'Next')
})

test('starts anew when the cursor cannot be read', async () => {
  const { chat, dsh } = await afterOneTurn(answer('On.'))
  chat.journal.set('session', { cursor: '{"version":2}', state: 'answered' })
  await dsh.say('Next')
  expectReplay(chat.sends[0]?.text, 'Next')
})

test('starts anew after a turn that another model answered', async () => {
  const { chat, dsh } = await afterOneTurn(answer('Back.'))
  const useTab = dsh.ctx.on('llm/stream', async function* () {
    yield { type: 'text-delta', index: 0, text: 'From elsewhere.' }
  })
  await dsh.say('Ask the other one')
  useTab()
  await dsh.say('Next')
  expect(conversations(chat)).toEqual(['new'])
  expect(chat.sends[0]?.text).toContain('From elsewhere.')
})

test('under pressure, sends only the compaction instruction, then starts anew from the summary', async () => {
  const long = 'word '.repeat(130_000)
  const { chat, dsh } = await afterOneTurn(answer(long, '', 713_000), answer(SUMMARY), answer('On.'))
  await dsh.say('Write a lot')
  expect(await dsh.say('Next')).toEqual({ kind: 'completed' })

  expect(conversations(chat)).toEqual(['continue', 'continue', 'new'])
  expect(chat.sends[1]?.text).toMatch(/^<dsh:context>\nYou are now acting as a compaction engine/)
  expect(chat.sends[2]?.text).toContain(SUMMARY)
  expect(chat.sends[2]?.text).not.toContain('echoed first')
})

test('compacts a full chat in a new conversation, and finishes the turn', async () => {
  const { chat, dsh } = await afterOneTurn(
    refusal({ kind: 'chat_full' }),
    answer(echoCalls('not a summary')),
    answer(SUMMARY),
    answer('On.'),
  )
  expect(await dsh.say('Next')).toEqual({ kind: 'completed' })

  expect(conversations(chat)).toEqual(['continue', 'new', 'continue', 'new'])
  expect(chat.sends[1]?.text).toMatch(/echoed first[^]*compaction engine/)
  expect(chat.sends[3]?.text).toMatch(/Echo things[^]*Next/)
  expect(dsh.ran).toHaveLength(1)
})
