/**
 * The DOM events between the hooks, in the page's own world, and the driver, in the extension's. They are
 * delivered synchronously. The page can forge them, as it can forge its own replies.
 */
interface Signals {
  /** The broker has claimed this tab. Until then the hooks change nothing. */
  adopt: null
  /** Run the animation frames that the page is waiting for. */
  frame: null
  /** The page is about to POST. Cancelling the event withholds the request. */
  request: { key: number; url: string; body: string }
  /** Relay the response to the request that is being announced. */
  follow: { key: number }
  data: { key: number; text: string }
  closed: { key: number; status: number }
}

const PREFIX = 'dsh-sidecar:'

/** False when a listener cancelled it. */
export function emit<Name extends keyof Signals>(name: Name, detail: Signals[Name]): boolean {
  return window.dispatchEvent(new CustomEvent(PREFIX + name, { detail, cancelable: true }))
}

/** Listens until `signal` aborts, or for the life of the document. */
export function on<Name extends keyof Signals>(
  name: Name,
  listener: (detail: Signals[Name], event: Event) => void,
  options?: AddEventListenerOptions,
): void {
  window.addEventListener(PREFIX + name, (event) => listener((event as CustomEvent).detail, event), options)
}
