import type { HostGateway } from '../../protocol/host.ts'

/** Points the client's `fetch` and `WebSocket`, which expect a `dsh web` server, at the host. */
export function routeToHost(gateway: Promise<HostGateway>): void {
  const browserFetch = window.fetch.bind(window)
  let lastId = 0
  const abort = (id: number): void => void gateway.then((host) => host.abort(id))

  window.fetch = async (input, init) => {
    const request = new Request(input, init)
    const url = new URL(request.url)
    if (url.host !== location.host) return browserFetch(request)

    const id = ++lastId
    const { method, signal } = request
    const body = request.body && (await request.arrayBuffer())
    const host = await gateway
    signal.throwIfAborted()
    const reply = await new Promise<Awaited<ReturnType<HostGateway['fetch']>>>((resolve, reject) => {
      signal.addEventListener('abort', () => {
        abort(id)
        reject(signal.reason)
      })
      host
        .fetch(id, { path: url.pathname + url.search, method, headers: [...request.headers], body })
        .then(resolve, reject)
    })
    return new Response(reply.body, reply)
  }

  /** The part of `WebSocket` that the client uses: it only listens. */
  class HostSocket extends EventTarget {
    static readonly CONNECTING = 0
    static readonly OPEN = 1
    static readonly CLOSED = 3
    readyState = HostSocket.CONNECTING as number
    private readonly id = ++lastId

    constructor(url: string | URL) {
      super()
      gateway
        .then((host) => host.listen(this.id, new URL(url).pathname))
        .then(
          (port) => this.opened(port),
          () => this.close(),
        )
    }

    close(): void {
      if (this.readyState === HostSocket.CLOSED) return
      this.readyState = HostSocket.CLOSED
      abort(this.id)
      this.dispatchEvent(new Event('close'))
    }

    private opened(port: MessagePort): void {
      if (this.readyState === HostSocket.CLOSED) return
      this.readyState = HostSocket.OPEN
      port.onmessage = ({ data }: MessageEvent<string | null>) => {
        if (data === null) this.close()
        else if (this.readyState === HostSocket.OPEN)
          this.dispatchEvent(new MessageEvent('message', { data }))
      }
      this.dispatchEvent(new Event('open'))
    }
  }
  Object.assign(window, { WebSocket: HostSocket })
}
