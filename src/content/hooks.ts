import { emit, on } from './signals.ts'

function relayResponse(xhr: XMLHttpRequest, key: number): void {
  let relayed = 0
  const relay = (): void => {
    const text = xhr.responseText.slice(relayed)
    relayed += text.length
    if (text) emit('data', { key, text })
  }
  // `readystatechange` comes before `load`, in whose handler the page may reset the request.
  xhr.addEventListener('readystatechange', relay)
  xhr.addEventListener('progress', relay)
  xhr.addEventListener('loadend', () => emit('closed', { key, status: xhr.status }), { once: true })
}

/** Announces the page's POSTs, and relays the responses that the driver asks for. No header is read. */
function hookRequests(): void {
  const urls = new WeakMap<XMLHttpRequest, string>()
  let lastKey = 0
  let followed: number | undefined
  on('follow', ({ key }) => (followed = key))

  const { prototype } = XMLHttpRequest
  // oxlint-disable-next-line typescript/unbound-method -- the proxy passes `this` on
  prototype.open = new Proxy(prototype.open, {
    apply(open, xhr: XMLHttpRequest, args: unknown[]) {
      urls.set(xhr, String(args[1]))
      return Reflect.apply(open, xhr, args)
    },
  })
  // oxlint-disable-next-line typescript/unbound-method -- the proxy passes `this` on
  prototype.send = new Proxy(prototype.send, {
    apply(send, xhr: XMLHttpRequest, [body]: unknown[]) {
      const key = ++lastKey
      if (typeof body === 'string' && !emit('request', { key, url: urls.get(xhr) ?? '', body })) {
        for (const type of ['abort', 'loadend']) xhr.dispatchEvent(new ProgressEvent(type))
        return
      }
      if (followed === key) relayResponse(xhr, key)
      Reflect.apply(send, xhr, [body])
    },
  })
}

/** A hidden tab gets no animation frames, so a page that enables its send button in one would never do so. */
function hookFrames(): void {
  const waiting = new Map<number, FrameRequestCallback>()
  const request = requestAnimationFrame.bind(window)
  const cancel = cancelAnimationFrame.bind(window)

  window.requestAnimationFrame = (callback) => {
    const handle = request((time) => {
      waiting.delete(handle)
      callback(time)
    })
    waiting.set(handle, callback)
    return handle
  }
  window.cancelAnimationFrame = (handle) => {
    waiting.delete(handle)
    cancel(handle)
  }
  on('frame', () => {
    // A copy, because a callback may ask for the next frame.
    for (const [handle, callback] of new Map(waiting)) {
      if (!waiting.delete(handle)) continue
      cancel(handle)
      callback(performance.now())
    }
  })
}

/** Runs in the page's own world, in every tab of the site, and acts only in the agent's. */
export function awaitAdoption(): void {
  const hook = (): void => {
    hookRequests()
    hookFrames()
  }
  on('adopt', hook, { once: true })
}
