import fc from 'fast-check'
import { expect, test } from 'vitest'
import { encodeFrame, type Frame, frameDecoder, MAX_FRAME_BYTES } from './frames.ts'

test('frames come back as they were sent, however the stream is cut', () => {
  const frame = fc.record({
    header: fc.string({ unit: 'grapheme' }).map((text) => ({ text })),
    body: fc.uint8Array(),
  })
  const property = fc.property(fc.array(frame), fc.infiniteStream(fc.nat(40)), (sent, cuts) => {
    const received: Frame[] = []
    const decode = frameDecoder((decoded) => received.push(decoded))
    let rest = Buffer.concat(sent.map(({ header, body }) => encodeFrame(header, body)))
    for (const cut of cuts) {
      if (rest.length === 0) break
      decode(rest.subarray(0, cut))
      rest = rest.subarray(cut)
    }
    expect(received).toEqual(sent)
  })
  fc.assert(property, { seed: 1 })
})

test('a frame over the limit is refused by its length alone', () => {
  const lengths = new Uint8Array(Uint32Array.of(1, MAX_FRAME_BYTES).buffer)
  expect(() => frameDecoder(() => {})(lengths)).toThrow('a frame is over')
})
