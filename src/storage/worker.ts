import type { StorageWorker } from '../protocol/files.ts'
import { connect, offer } from '../protocol/rpc.ts'
import { creatorPort } from '../protocol/worker.ts'
import { openOpfs } from './opfs.ts'
import { openStorage } from './storage.ts'

const storage = openOpfs().then(openStorage)
// Each call below reports the failure to its caller too.
storage.catch(console.error)

const methods: StorageWorker = {
  files: async () => offer((await storage).files),
  workspaceExport: async () => offer((await storage).workspaceExport),
}

void creatorPort().then((port) => connect(port, methods))
