import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { ReplyEvent } from '../../protocol/chat.ts'
import { wholeReply } from '../whole-reply.ts'
import { DeepSeekDecoder } from './decoder.ts'

const CAPTURES = join(import.meta.dirname, '../../../../shared/data/site-streams/deepseek')
const SEEDED = { seed: 2, numRuns: 200 }

const frame = (data: unknown) => `data: ${JSON.stringify(data)}\n\n`
const named = (name: string, data: unknown) => `event: ${name}\n${frame(data)}`
const snapshot = (fragments: object[]) =>
  frame({ v: { response: { message_id: 2, status: 'WIP', accumulated_token_usage: 7, fragments } } })
const answer = (content: string) => ({ type: 'RESPONSE', content })
const thought = (content: string) => ({ type: 'THINK', content })
const append = (v: unknown) => frame({ p: 'response/fragments/-1/content', o: 'APPEND', v })
const status = (v: string) => frame({ p: 'response/status', o: 'SET', v })
const hint = (reason: string, clear = true, name = 'hint') =>
  named(name, { type: 'error', content: '提示', clear_response: clear, finish_reason: reason })
const READY = named('ready', { request_message_id: 1, response_message_id: 2 })
const CLOSE = named('close', { click_behavior: 'none' })
const FINISHED = status('FINISHED') + CLOSE

/** Decodes a response whose bytes arrive in pieces of the given lengths, and then the rest. */
function decode(response: string | Uint8Array, lengths: number[] = []) {
  const bytes = Buffer.from(response)
  const text = new TextDecoder()
  const decoder = new DeepSeekDecoder()
  let start = 0
  const events: ReplyEvent[] = [...lengths, bytes.length]
    .flatMap((length) =>
      decoder.push(text.decode(bytes.subarray(start, (start += length)), { stream: true })),
    )
    .concat(decoder.finish())
  expect(events.findIndex((event) => event.type === 'end')).toBe(events.length - 1)
  return { ...wholeReply(events), events, receipt: decoder.receipt }
}

const splits = fc.array(fc.integer({ min: 1, max: 60 }), { maxLength: 200, size: 'max' })

describe.skipIf(!existsSync(CAPTURES))('captured responses', () => {
  const names = existsSync(CAPTURES)
    ? readdirSync(CAPTURES).filter((name) => !name.includes('.expected.'))
    : []

  test.each(names)('%s decodes to its expected file, however it is split', (name) => {
    const bytes = readFileSync(join(CAPTURES, name))
    const expected = JSON.parse(
      readFileSync(join(CAPTURES, name.replace(/\.\w+$/, '.expected.json')), 'utf8'),
    )
    const check = (lengths: number[]) => {
      const { thinking, answer, fault, conversationTokens } = decode(bytes, lengths)
      expect({
        thinking,
        answer,
        end: fault ? 'error' : 'finished',
        error: fault && { ...fault, detail: undefined },
        conversation_tokens: conversationTokens,
      }).toEqual(expected)
    }
    check(Array.from(bytes, () => 1))
    fc.assert(fc.property(splits, check), SEEDED)
  })
})

describe('text', () => {
  test('any tokens come back whole, with any line ending and any split', () => {
    const tokens = fc.array(fc.string({ unit: 'binary' }), { minLength: 1 })
    const ending = fc.constantFrom('\n', '\r\n', '\r')
    const frames = ([first, ...rest]: string[]) => append(first) + rest.map((v) => frame({ v })).join('')
    const property = fc.property(tokens, tokens, ending, splits, (thoughts, words, newline, lengths) => {
      const stream = [
        READY + snapshot([thought('t')]) + frames(thoughts),
        frame({ p: 'response/fragments/-1/elapsed_secs', o: 'SET', v: 1.5 }),
        frame({ p: 'response/fragments', o: 'APPEND', v: [answer('a')] }) + frames(words) + FINISHED,
      ].join('')
      expect(decode(stream.replaceAll('\n', newline), lengths)).toMatchObject({
        thinking: `t${thoughts.join('')}`,
        answer: `a${words.join('')}`,
        fault: undefined,
        receipt: { state: 'accepted', replyId: '2' },
      })
    })
    fc.assert(property, SEEDED)
  })

  test('each token is given as soon as its frame is complete', () => {
    const decoder = new DeepSeekDecoder()
    expect(decoder.push(READY + snapshot([answer('a')]))).toEqual([{ type: 'answer', text: 'a' }])
    expect(decoder.push(append('b'))).toEqual([{ type: 'answer', text: 'b' }])
    expect(decoder.push(FINISHED)).toEqual([{ type: 'end', conversationTokens: 7 }])
  })

  test('a longer snapshot or fragment list adds only what is new', () => {
    const list = frame({ p: 'response/fragments', o: 'SET', v: [answer('one two three')] })
    const { events } = decode(snapshot([answer('one')]) + snapshot([answer('one two')]) + list + FINISHED)
    expect(events.slice(0, -1)).toEqual(['one', ' two', ' three'].map((text) => ({ type: 'answer', text })))
  })

  test('a snapshot that differs replaces the text', () => {
    const { events } = decode(snapshot([answer('one')]) + snapshot([thought('hm'), answer('two')]) + FINISHED)
    expect(events[1]).toEqual({ type: 'replace', thinking: 'hm', answer: 'two' })
  })

  test('text for an earlier fragment goes to its place', () => {
    const patch = frame({ p: 'response/fragments/0/content', o: 'APPEND', v: 'b' })
    expect(decode(snapshot([answer('a'), answer('c')]) + patch + FINISHED).answer).toBe('abc')
  })

  test('other fragments, the title, and bare values for other paths are not text', () => {
    const stream = [
      snapshot([{ type: 'SEARCH', content: 'query' }]) + append(' more'),
      frame({ p: 'response/fragments', o: 'APPEND', v: [answer('yes')] }),
      frame({ p: 'response/has_pending_fragment', o: 'SET', v: true }) + frame({ v: false }),
      status('FINISHED') + named('title', { content: 'A title' }) + CLOSE,
    ]
    expect(decode(stream.join(''))).toMatchObject({ thinking: '', answer: 'yes', fault: undefined })
  })

  test('a reply of 5 MB in small tokens decodes', () => {
    const stream = snapshot([answer('')]) + append('') + frame({ v: 'ten letter' }).repeat(500_000) + FINISHED
    expect(decode(stream).answer).toHaveLength(5_000_000)
  })
})

describe('endings', () => {
  const partial = READY + snapshot([answer('half')])

  test.each([
    ['rate_limit_reached', 'rate_limit'],
    ['rate_limited', 'rate_limit'],
    ['input_exceeds_limit', 'too_long'],
    ['context_length_exceeded', 'chat_full'],
    ['MAX_MESSAGE_COUNT_REACHED', 'chat_full'],
    ['constructor', 'site_error'],
  ])('%s, as a hint or a toast, is a refusal of kind %s', (code, kind) => {
    for (const name of ['hint', 'toast']) {
      expect(decode(READY + hint(code, true, name) + CLOSE)).toMatchObject({
        fault: { kind, code, detail: '提示' },
        receipt: { state: 'refused' },
      })
    }
  })

  test('a server fault keeps the text and the message', () => {
    expect(decode(partial + status('INCOMPLETE') + hint('generation_err', false) + CLOSE)).toMatchObject({
      answer: 'half',
      fault: { kind: 'site_error', code: 'generation_err' },
      receipt: { state: 'accepted' },
    })
  })

  test.each([
    ['INCOMPLETE', status('INCOMPLETE') + CLOSE],
    ['no status', ''],
    ['half a frame', 'data: {"p":"response/status","v":"FINI'],
    ['only a quasi status', frame({ p: 'response', o: 'BATCH', v: [{ p: 'quasi_status', v: 'FINISHED' }] })],
  ])('a stream that ends with %s is cut', (_name, ending) => {
    expect(decode(partial + ending)).toMatchObject({ answer: 'half', fault: { kind: 'cut' } })
  })

  test.each([{}, { p: 'response', o: 'BATCH' }])('the content filter withdraws the text (%o)', (head) => {
    const v = [
      { p: 'status', v: 'CONTENT_FILTER' },
      { p: 'fragments', v: [{ type: 'TEMPLATE_RESPONSE', content: 'Sorry' }] },
    ]
    expect(decode(partial + append(' more') + frame({ ...head, v }) + CLOSE)).toMatchObject({
      answer: '',
      fault: { kind: 'content_filter' },
    })
  })

  test('a reply may be all thinking', () => {
    expect(decode(snapshot([thought('hm')]) + FINISHED)).toMatchObject({ answer: '', fault: undefined })
  })

  test.each([
    [{ code: 40003, msg: 'bad token', data: null }, { kind: 'logged_out' }],
    [{ code: 40002, msg: 'no token', data: null }, { kind: 'logged_out' }],
    [
      { code: 0, data: { biz_code: 5, biz_data: { mute_until: 99.5 } } },
      { kind: 'muted', until: 99.5 },
    ],
    [
      { code: '0', data: { biz_code: '5', biz_data: { mute_until: '99' } } },
      { kind: 'muted', until: 99 },
    ],
    [
      { code: 0, data: { biz_code: 9, biz_msg: 'busy' } },
      { kind: 'site_error', code: '9', detail: 'busy' },
    ],
  ])('the JSON body %j is a refusal', (body, fault) => {
    expect(decode(`\n${JSON.stringify(body, null, 1)}`, [1, 1])).toMatchObject({
      fault,
      receipt: { state: 'refused' },
    })
  })
})

describe('bad input', () => {
  const nested = (depth: number): object => ({ p: 'x', o: 'BATCH', v: depth ? [nested(depth - 1)] : 1 })

  test.each(
    [
      ['<html>Bad gateway</html>', 'neither a reply stream'],
      ['{"code":', 'neither a reply stream'],
      [`${snapshot([answer('a')])}data: {"v":\n\n${FINISHED}`, 'not a JSON object'],
      [append('a') + FINISHED, 'never opened'],
      [frame(nested(20)), 'nested more than 8 deep'],
      [
        snapshot([answer('x'.repeat(2_000_000)), {}]) +
          frame({ p: 'response/fragments/-1/content', v: '' }).repeat(100_000),
        'rewrites its text too often',
      ],
    ].map(([response, detail]) => ({ response, detail })),
  )('names the cause: $detail', ({ response, detail }) => {
    expect(decode(response!).fault).toEqual({ kind: 'site_error', detail: expect.stringContaining(detail!) })
  })

  test('no frames make it throw, or finish without the status', () => {
    const p = fc.constantFrom(
      'response',
      'response/fragments',
      'response/fragments/-1/content',
      'response/content',
    )
    const v = fc.oneof(fc.jsonValue(), fc.record({ response: fc.record({ fragments: fc.jsonValue() }) }))
    const patch = fc.record({ p, o: fc.constantFrom('SET', 'APPEND', 'BATCH'), v }, { requiredKeys: [] })
    const property = fc.property(fc.array(fc.oneof(patch.map(frame), fc.string())), (parts) => {
      expect(decode(parts.join('')).fault).toBeDefined()
    })
    fc.assert(property, SEEDED)
  })
})
