/** How long each wait may last, in milliseconds. */
export const WAITS = {
  /** For the service worker to open or show a tab. */
  serviceWorker: 10_000,
  /** For an open page to answer, before it is taken for frozen and reloaded. */
  openPage: 2_000,
  /** For a loading page to show its composer and its conversation. */
  load: 30_000,
  /** From typing to the page's request, which follows the page's own proof of work. */
  request: 30_000,
  /** For the next piece of a reply. */
  silence: 90_000,
  /** For the page to repeat a request that the network dropped. */
  retry: 5_000,
  /** For a login page or a challenge to appear, after a failure that the response does not explain. */
  explanation: 1_500,
  /** For the page to confirm that it has stopped. */
  stop: 3_000,
  /** After a rate limit, for every thread. */
  rateLimit: 10_000,
}

/** How often a quiet page is looked at: while it has something to do, and while the model writes. */
export const LOOK_MS = { busy: 50, streaming: 1_000 }

/** A deadline that does not move. */
export function after(ms: number): () => number {
  const deadline = performance.now() + ms
  return () => deadline
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  if (ms <= 0 || signal.aborted) return Promise.resolve()
  return new Promise((resolve) => {
    const timer = setTimeout(finish, Math.ceil(ms))
    function finish(): void {
      clearTimeout(timer)
      signal.removeEventListener('abort', finish)
      resolve()
    }
    signal.addEventListener('abort', finish)
  })
}
