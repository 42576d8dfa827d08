import type { Files, StorageWorker } from '../../src/protocol/files.ts'
import { connect } from '../../src/protocol/rpc.ts'
import { connectWorker } from '../../src/protocol/worker.ts'

/** Runs in a page of the extension: see stored-files.ts. */
export async function seed(workerUrl: string, entries: [path: string, text: string][]): Promise<void> {
  const worker = new Worker(workerUrl, { type: 'module' })
  const files = connect<Files>(await connectWorker<StorageWorker>(worker).files())
  for (const [path, text] of entries) {
    await files.mkdir(path.slice(0, path.lastIndexOf('/')), 0o755, true)
    await files.create(path, 0o644, 'truncate')
    await files.write(path, 0, new TextEncoder().encode(text))
  }
  await files.sync()
  worker.terminate()
}
