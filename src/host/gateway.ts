import { createParser } from 'eventsource-parser'
import type { HostGateway } from '../protocol/host.ts'

/** dsh keeps its settings and credentials methods for loopback callers, which a side panel is. */
const ORIGIN = 'http://127.0.0.1'

/** Posts the data of each server-sent event, without waiting for a client that is busy drawing. */
async function relayEvents(body: ReadableStream<BufferSource>, port: MessagePort): Promise<void> {
  const parser = createParser({ onEvent: ({ data }) => port.postMessage(data) })
  try {
    for await (const text of body.pipeThrough(new TextDecoderStream())) parser.feed(text)
  } finally {
    port.postMessage(null)
    port.close()
  }
}

/** Serves one client from dsh's fetch handler, until `gone` aborts. */
export function createGateway(
  handle: (request: Request) => Promise<Response>,
  gone: AbortSignal,
): HostGateway {
  // A Request follows its signal only weakly, so each is kept here for as long as it is being answered.
  const open = new Map<number, { request: Request; controller: AbortController }>()
  gone.addEventListener('abort', () => open.forEach(({ controller }) => controller.abort()))

  function begin(id: number, path: string, init: RequestInit): Promise<Response> {
    gone.throwIfAborted()
    const controller = new AbortController()
    const request = new Request(ORIGIN + path, { ...init, signal: controller.signal })
    open.set(id, { request, controller })
    return handle(request)
  }

  return {
    async fetch(id, { path, ...init }) {
      try {
        const { status, headers, body } = await begin(id, path, init)
        return { status, headers: [...headers], body }
      } finally {
        open.delete(id)
      }
    },
    async listen(id, path) {
      const { ok, body } = await begin(id, path, {})
      if (!ok || !body) {
        open.delete(id)
        throw new Error(`dsh has no event stream at ${path}`)
      }
      const { port1, port2 } = new MessageChannel()
      void relayEvents(body, port1).finally(() => open.delete(id))
      return port2
    },
    async abort(id) {
      open.get(id)?.controller.abort()
    },
  }
}
