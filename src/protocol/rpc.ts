import { createBirpc } from 'birpc'
import { CodedError, codeOf, messageOf } from './errors.ts'

/** birpc's envelope: `a` holds a call's arguments, `r` its result and `e` its error. */
interface Envelope {
  a?: unknown[]
  r?: unknown
  e?: { code?: string; message: string }
}

/** Ports and streams move to the other side when they are a value, or a member of a plain object or array. */
function movables(value: unknown, depth: number): Transferable[] {
  if (value instanceof MessagePort || value instanceof ReadableStream) return [value]
  if (depth === 0 || typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return []
  return Object.values(value).flatMap((member) => movables(member, depth - 1))
}

function encode(envelope: Envelope): Envelope {
  return envelope.e
    ? { ...envelope, e: { code: codeOf(envelope.e), message: messageOf(envelope.e) } }
    : envelope
}

function decode(envelope: Envelope): Envelope {
  const { e } = envelope
  return e ? { ...envelope, e: e.code ? new CodedError(e.code, e.message) : new Error(e.message) } : envelope
}

/**
 * Offers the own members of `methods` on a port, and returns the methods that the other end offers.
 * Types are not checked on the wire: a method that a sandbox or a page can reach validates its arguments.
 * A `Remote` must be built from an interface whose members all return promises.
 */
export function connect<Remote extends object = object>(port: MessagePort, methods: object = {}): Remote {
  return createBirpc(Object.assign(Object.create(null), methods), {
    post: (envelope: Envelope) =>
      port.postMessage(envelope, [...movables(envelope.a, 2), ...movables(envelope.r, 1)]),
    on: (listener) => {
      port.onmessage = (event) => listener(event.data)
    },
    serialize: encode,
    deserialize: decode,
    timeout: -1,
  }) as Remote
}

/** Offers `methods` on a new channel, and returns the port for their caller. */
export function offer(methods: object): MessagePort {
  const { port1, port2 } = new MessageChannel()
  connect(port1, methods)
  return port2
}
