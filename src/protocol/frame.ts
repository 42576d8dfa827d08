import { connect } from './rpc.ts'

/**
 * Gives the sandboxed page that `frame` is about to load its one port, and returns the methods offered there.
 * A document that the frame navigates to later gets none.
 */
export function connectFrame<Remote extends object = object>(
  frame: HTMLIFrameElement,
  methods?: object,
): Remote {
  const { port1, port2 } = new MessageChannel()
  // A sandboxed page's origin is opaque, so it cannot be named as the target.
  frame.addEventListener('load', () => frame.contentWindow?.postMessage(null, '*', [port2]), { once: true })
  return connect<Remote>(port1, methods)
}

/** In a sandboxed page: the port that its parent hands it. Call this before the page has loaded. */
export function parentPort(): Promise<MessagePort> {
  return new Promise((resolve) => {
    window.addEventListener('message', ({ source, ports: [port] }) => {
      if (source === window.parent && port) resolve(port)
    })
  })
}
