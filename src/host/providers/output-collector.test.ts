import fc from 'fast-check'
import { expect, test } from 'vitest'
import { OutputCollector } from './output-collector.ts'

function collector(maxBytes, spillBytes, failing = false) {
  const stored = new Map()
  const files = {
    create: async (path) => void stored.set(path, ''),
    remove: async (path) => void stored.delete(path),
    async write(path, _at, data) {
      if (failing) throw new Error('ENOSPC')
      stored.set(path, stored.get(path) + String(Buffer.from(data)))
    },
  }
  return {
    stored,
    output: new OutputCollector({ maxBytes, spill: { maxBytes: spillBytes } }, async () => files),
  }
}

test('a reader gets what is new, or the tail and a file of it all, whenever it reads', async () => {
  const steps = fc.array(fc.record({ text: fc.string({ maxLength: 30 }), reads: fc.boolean() }))
  await fc.assert(
    fc.asyncProperty(steps, fc.integer({ min: 1, max: 40 }), async (chunks, maxBytes) => {
      const { output, stored } = collector(maxBytes, Infinity)
      let whole = ''
      let offset = 0
      for (const { text, reads } of chunks) {
        await output.push(Buffer.from(text))
        whole += text
        if (!reads) continue
        const fresh = whole.slice(offset)
        expect(output.readFrom(offset)).toMatchObject({
          text: fresh.slice(-maxBytes),
          lossy: fresh.length > maxBytes,
          nextOffset: whole.length,
        })
        offset = whole.length
      }
      await output.flush()
      expect(stored.get(output.readFrom(0).spillPath)).toBe(whole.length > maxBytes ? whole : undefined)
    }),
    { seed: 1, numRuns: 500 },
  )
})

test.each([
  ['outgrows its limit', 15, false],
  ['cannot be written', 100, true],
])('a spill that %s is not offered, and the tail is kept', async (_name, spillBytes, failing) => {
  const { output } = collector(4, spillBytes, failing)
  for (const text of ['0123456789', 'abcdefghij']) {
    await output.push(Buffer.from(text))
    await output.flush()
  }
  expect(output.readFrom(0)).toEqual({ text: 'ghij', lossy: true, nextOffset: 20 })
})
