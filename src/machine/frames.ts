/** A frame on the daemon's console: two little-endian u32 lengths, a JSON header and a body of bytes. */
export interface Frame {
  header: unknown
  body: Uint8Array
}

/** The longest frames are a command's arguments one way, and a folder's listing the other. */
export const MAX_FRAME_BYTES = 32 << 20
const LENGTHS_BYTES = 8

const encoder = new TextEncoder()
const decoder = new TextDecoder()

export function encodeFrame(header: object, body: Uint8Array = new Uint8Array()): Uint8Array {
  const text = encoder.encode(JSON.stringify(header))
  const frame = new Uint8Array(LENGTHS_BYTES + text.length + body.length)
  const lengths = new DataView(frame.buffer)
  lengths.setUint32(0, text.length, true)
  lengths.setUint32(4, body.length, true)
  frame.set(text, LENGTHS_BYTES)
  frame.set(body, LENGTHS_BYTES + text.length)
  return frame
}

/** Turns a stream, cut anywhere, into frames. Each body owns its buffer. */
export function frameDecoder(onFrame: (frame: Frame) => void): (bytes: Uint8Array) => void {
  /** Yields each buffer that must be filled before it can go on. */
  function* parts(): Generator<Uint8Array, never> {
    const lengths = new DataView(new ArrayBuffer(LENGTHS_BYTES))
    for (;;) {
      yield new Uint8Array(lengths.buffer)
      const [textBytes, bodyBytes] = [lengths.getUint32(0, true), lengths.getUint32(4, true)]
      if (textBytes + bodyBytes > MAX_FRAME_BYTES) throw new Error(`a frame is over ${MAX_FRAME_BYTES} bytes`)
      const [text, body] = [new Uint8Array(textBytes), new Uint8Array(bodyBytes)]
      yield text
      yield body
      onFrame({ header: JSON.parse(decoder.decode(text)), body })
    }
  }

  const wanted = parts()
  let part = wanted.next().value
  let filled = 0
  return (bytes) => {
    for (let rest = bytes; rest.length > 0 || filled === part.length;) {
      const taken = rest.subarray(0, part.length - filled)
      part.set(taken, filled)
      filled += taken.length
      rest = rest.subarray(taken.length)
      if (filled < part.length) return
      part = wanted.next().value
      filled = 0
    }
  }
}
