import { createUserMessage } from '@deepseek-ai/dsh-llm'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { coreToolSchemas } from '../../../../scripts/dsh-tools.ts'
import { SITE_MODELS } from '../../../../src/sites/models.ts'
import { tagAt } from '../calls/tags.ts'
import { opening } from '../outgoing.ts'
import { fit, SEPARATOR } from './fit.ts'
import { defuse, restore } from './frames.ts'
import { describeTool } from './tool-list.ts'
import type { Entry } from './transcript.ts'

const runs = { seed: 7, numRuns: 1000 }

test('the first message keeps the system prompt and every description whole', async () => {
  const tools = await coreToolSchemas()
  const system = 'Use <b>care</b> & "quotes".\n\nAlways.'
  const messages = [createUserMessage({ content: [{ type: 'text', text: 'Hi' }], source: { kind: 'user' } })]
  const { text } = opening({ provider: '', model: '', system, tools, messages }, SITE_MODELS.deepseek)

  const descriptions = [...JSON.stringify(tools).matchAll(/"description":("(?:[^"\\]|\\.)*")/g)]
  expect(descriptions.length).toBeGreaterThan(20)
  for (const [, json = ''] of descriptions) expect(text).toContain(JSON.parse(json))
  expect(text).toContain(system)
})

test('a tool outline keeps nesting, choices and keywords that it has no short form for', () => {
  const item = {
    type: 'object',
    description: 'One task.',
    additionalProperties: false,
    required: ['state'],
    properties: { state: { type: 'string', enum: ['open', 'done'], description: 'Where it stands.' } },
  }
  const properties = { tasks: { type: 'array', items: item }, limit: { type: 'integer', default: 5 } }
  const parameters = { type: 'object', properties, required: ['tasks'] }

  expect(describeTool({ name: 'plan', description: 'Plans.', parameters }).split('\n')).toEqual([
    '## plan',
    'Plans.',
    '- tasks (array of object [One task.])',
    '  - state ("open"|"done"): Where it stands.',
    '- limit? (integer {"default":5})',
  ])
})

test('defused text holds no frame or special token, and is restored exactly', () => {
  const scraps = [
    ...'<</>·｜| '.split(''),
    'dsh:user',
    'DSML',
    'tool▁sep',
    'tool_call',
    'User',
    '<｜',
    '<|',
    '|>',
    '｜>',
  ]
  const texts = fc.array(fc.constantFrom(...scraps), { maxLength: 20 }).map((parts) => parts.join(''))
  fc.assert(
    fc.property(texts, (text) => {
      const defused = defuse(text)
      expect(restore({ lines: [defused] })).toEqual({ lines: [text] })
      for (const { index } of defused.matchAll(/</g)) expect(tagAt(defused, index)).toBeUndefined()
    }),
    { ...runs, numRuns: 5000 },
  )
})

test('ordinary code is not defused', () => {
  const code = 'if (a <b || c<d) f <| (x <|> y); <div class="a">&lt;</div> <function> a<·b'
  expect(defuse(code)).toBe(code)
})

test("any history fits its room, with the user's waiting message whole", () => {
  const entries = fc.array(
    fc.record<Entry>({
      speaker: fc.constantFrom('user', 'context', 'assistant', 'result'),
      body: fc.nat(50_000).map((length) => 'x'.repeat(length)),
    }),
    { maxLength: 30 },
  )
  const waiting: Entry = { speaker: 'user', body: 'y'.repeat(5000) }
  fc.assert(
    fc.property(entries, fc.integer({ min: 20_000, max: 200_000 }), (history, room) => {
      const text = fit([...history, waiting], room)?.join(SEPARATOR)
      expect(text?.length).toBeLessThanOrEqual(room)
      expect(text?.includes(waiting.body)).toBe(true)
    }),
    runs,
  )
})

test('an old result gives way before a new one, and the cut is marked', () => {
  const result = (letter: string): Entry => ({ speaker: 'result', body: letter.repeat(10_000) })
  const [old, , fresh] =
    fit([result('a'), { speaker: 'assistant', body: 'Next.' }, result('b')], 12_000) ?? []
  expect(old).toMatch(/a\n\[\d+ characters are left out here.*\]\na/)
  expect(fresh).toContain('b'.repeat(10_000))
})
