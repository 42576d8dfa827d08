import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { coreToolSchemas } from '../../../../scripts/dsh-tools.ts'
import { CALL_DIALECTS } from '../../../../src/sites/models.ts'
import type { CallDialect } from '../../../../src/sites/site-models.ts'
import { DIALECTS } from '../prompt/dialects.ts'
import { CallError } from './call.ts'
import { MAX_REPLY_LENGTH, ReplyParser } from './reply-parser.ts'
import { Toolbox } from './toolbox.ts'

interface Case {
  id: string
  site: keyof typeof CALL_DIALECTS
  thinking: string
  reply: string
  expect: { calls?: unknown[]; text?: string; error?: string }
}

const tools = new Toolbox(await coreToolSchemas())
const cases = ['tool-replies.jsonl', 'more-replies.jsonl'].flatMap((file) =>
  readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Case),
)
const runs = { seed: 7, numRuns: 3000 }
const dialects = fc.constantFrom<CallDialect>('tokens', 'fence')
const pieceSizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 8 })

/** Feeds a reply in pieces whose sizes repeat. */
function parse(reply: string, dialect: CallDialect, sizes = [Infinity], thinking = '') {
  const parser = new ReplyParser(tools, dialect)
  let shown = ''
  for (let at = 0, turn = 0; at < reply.length; turn++) {
    shown += parser.push(reply.slice(at, (at += sizes[turn % sizes.length]!)))
  }
  const end = parser.end(thinking)
  const result: Case['expect'] = end instanceof CallError ? { error: end.kind } : end
  return { shown, result }
}

test.each(cases)('$id', ({ site, thinking, reply, expect: expected }) => {
  const { shown, result } = parse(reply, CALL_DIALECTS[site], [1], thinking)
  expect(result).toEqual(expected.error ? expected : { text: result.text, ...expected })
  if (expected.calls?.length === 0) expect(result.text).toBe(expected.text ?? reply.trim())
  else expect(shown).not.toMatch(/[<{]|```|arguments/)
})

test('prose and ordinary code show before the reply ends', () => {
  const reply =
    'If a < b, use `x` or <b>y</b>.\n```ts\nconst a = {}\n```\n```json\n{"a": 1}\n```\n> Quoted\n[link](x) Done.'
  expect(parse(reply, 'fence', [1]).shown).toBe(reply)
})

test('a call in a code block that is never closed is asked for again', () => {
  const call = DIALECTS.tokens.write([{ name: 'read', arguments: '{"file_path":"a"}' }])
  expect(parse(`\`\`\`sh\nls\n${call}`, 'tokens').result).toEqual({ error: 'ambiguous' })
})

describe('properties', () => {
  const scraps = [
    ...'`<>{}[]"\\~|\n\n\r '.split(''),
    '```',
    '```json\n',
    '\n```\n',
    '> ',
    'For example:',
    '<think>',
    '</think>',
    'Result:',
    'word ',
    '<tool_call>',
  ]
  const slices = fc
    .tuple(fc.constantFrom(...cases), fc.nat(60), fc.nat(400), fc.boolean())
    .map(([{ reply }, from, length, whole]) => (whole ? reply : reply.slice(from, from + length)))
  const jumbles = fc
    .array(fc.oneof(fc.constantFrom(...scraps), slices), { maxLength: 8 })
    .map((parts) => parts.join(''))

  test('any split gives the same result, and shows only the start of its text', () => {
    fc.assert(
      fc.property(jumbles, dialects, pieceSizes, (reply, dialect, sizes) => {
        const whole = parse(reply, dialect)
        const split = parse(reply, dialect, sizes)
        expect(split.result).toEqual(whole.result)
        expect(whole.shown.slice(0, split.shown.length)).toBe(split.shown.slice(0, whole.shown.length))
        if (!split.result.error) expect(split.result.text?.slice(0, split.shown.length)).toBe(split.shown)
      }),
      runs,
    )
  })

  const written = (content: string, dialect: CallDialect) =>
    DIALECTS[dialect].write([{ name: 'write', arguments: JSON.stringify({ file_path: 'a', content }) }])
  const contents = fc.oneof(jumbles, fc.string({ unit: 'binary' }))

  test('a well-formed call keeps any content exactly', () => {
    fc.assert(
      fc.property(contents, dialects, (content, dialect) => {
        expect(parse(`Writing.\n${written(content, dialect)}`, dialect).result).toEqual({
          calls: [{ name: 'write', arguments: { file_path: 'a', content } }],
          text: 'Writing.',
        })
      }),
      runs,
    )
  })

  test('a call that is cut before its JSON ends never runs', () => {
    fc.assert(
      fc.property(contents, dialects, fc.nat(), (content, dialect, place) => {
        const call = written(content, dialect)
        const cut = call.slice(0, place % (call.lastIndexOf('}') + 1))
        expect(parse(cut, dialect).result.calls ?? []).toEqual([])
      }),
      runs,
    )
  })
})

describe('size', () => {
  const fill = (unit: string) => unit.repeat(5_000_000 / unit.length)
  const write = '<｜tool▁call▁begin｜>write<｜tool▁sep｜>{"file_path":"a","content":"'
  const read = '```json\n{"name":"read","arguments":{"file_path":"a"}}\n```\n'

  // Quadratic work on any of these would take hours.
  test.each<[string, () => string, string | number]>([
    ['prose', () => fill('Some `code` and a < b.\n'), 0],
    ['one call', () => `${write}${fill('a \\"b\\"\\n')}"}`, 1],
    ['unescaped quotes', () => `${write}${fill('a "b" ')}"}`, 1],
    ['many calls', () => read.repeat(80_000), 80_000],
    ['an open string', () => write + fill('<｜x '), 'truncated'],
    ['an open code block', () => `\`\`\`json\n[${fill('1,\n')}`, 0],
    ['ordinary JSON', () => fill('```json\n{"name":"read","version":"1"}\n```\n'), 0],
    ['white space', () => `a${fill(' ')}b`, 0],
    ['backticks', () => fill('`'), 0],
    ['angle brackets', () => `${fill('<')}.`, 0],
    ['deep nesting', () => `${write}","x":${fill('[')}`, 'malformed'],
  ])('5 MB of %s', (_, reply, expected) => {
    const { result } = parse(reply(), 'fence', [50])
    expect(result.error ?? result.calls?.length).toBe(expected)
  })

  test('refuses a reply over the limit', () => {
    expect(parse('x'.repeat(MAX_REPLY_LENGTH + 1), 'fence').result).toEqual({ error: 'malformed' })
  })
})
