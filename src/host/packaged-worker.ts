declare global {
  /** In a Worker from `startPackagedWorker`: its script's address, and the data that it was started with. */
  var packagedWorker: { url: string; data: unknown } | undefined
}

/**
 * An opaque origin cannot start a Worker from the package's address, but a classic blob Worker may import
 * a script from there.
 */
const LOADER = `addEventListener('message', (event) => {
  self.packagedWorker = event.data
  importScripts(event.data.url)
}, { once: true })`

let loaderUrl: string | undefined

export function startPackagedWorker(url: string, data?: unknown): Worker {
  const worker = new Worker((loaderUrl ??= URL.createObjectURL(new Blob([LOADER]))))
  worker.postMessage({ url, data })
  return worker
}
