import type { Files, StorageWorker, WorkspaceExport } from '../../src/protocol/files.ts'
import { connect } from '../../src/protocol/rpc.ts'
import { connectWorker } from '../../src/protocol/worker.ts'

/** Starts the shipped Worker, and connects to it as the broker does. */
async function startStorage() {
  const worker = new Worker('/worker.js', { type: 'module' })
  const storage = connectWorker<StorageWorker>(worker)
  const files = connect<Files>(await storage.files())
  const port = await connect<WorkspaceExport>(await storage.workspaceExport()).mount()
  const ninep = (request: Uint8Array): Promise<Uint8Array> =>
    new Promise((resolve) => {
      port.onmessage = ({ data }) => resolve(data)
      port.postMessage(request)
    })
  return { worker, files, ninep }
}

declare global {
  function startStorage(): Promise<Started>
}
type Started = Awaited<ReturnType<typeof startStorage>>

Object.assign(globalThis, { startStorage })
