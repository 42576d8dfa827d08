import { parentPort } from '../protocol/frame.ts'
import { connect } from '../protocol/rpc.ts'
import { startPackagedWorker } from './packaged-worker.ts'

/** The sandboxed page's whole job: start the host's Worker, and pass it the broker's port. */
export async function startHostWorker(): Promise<void> {
  const port = parentPort()
  const worker = startPackagedWorker(`${location.origin}/dsh/host.js`)
  const failure = await new Promise<string | undefined>((resolve) => {
    worker.onmessage = () => resolve(undefined)
    worker.onerror = ({ message }) => resolve(message)
  })
  if (failure === undefined) worker.postMessage(null, [await port])
  else connect(await port, { boot: () => Promise.reject(new Error(`The host did not load: ${failure}`)) })
}
