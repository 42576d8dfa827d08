import { z } from 'zod'
import type { WorkspaceExport } from '../protocol/files.ts'
import type { MachineWorker } from '../protocol/machine.ts'
import { connect, offer } from '../protocol/rpc.ts'
import { creatorPort } from '../protocol/worker.ts'
import type { DiskFile } from './layer-disk.ts'
import { createMachine } from './machine.ts'
import { type Platform, startGuest } from './start.ts'

// The extension's CSP forbids the `new Function` that zod would try.
z.config({ jitless: true })

const tasks: (() => void)[] = []
const turns = new MessageChannel()
turns.port1.onmessage = () => tasks.shift()!()

let layerFile: DiskFile | undefined

const platform: Platform = {
  readImage: (name) =>
    fetch(`/machine/${name}`).catch((cause) => {
      throw new Error(`The extension's package lacks machine/${name}.`, { cause })
    }),
  async layerFile() {
    const root = await navigator.storage.getDirectory()
    const folder = await root.getDirectoryHandle('machine', { create: true })
    const file = await folder.getFileHandle('layers.disk', { create: true })
    return (layerFile ??= await file.createSyncAccessHandle())
  },
  nextTurn(task) {
    tasks.push(task)
    turns.port2.postMessage(null)
  },
}

let workspaceExport: WorkspaceExport
// There is one layer disk, so every `open` gets the same machine.
const machine = createMachine(
  () => startGuest(platform, workspaceExport),
  () => workspaceExport.sync(),
)

const worker: MachineWorker = {
  async open(port) {
    workspaceExport = connect<WorkspaceExport>(port)
    return offer(machine)
  },
}

void creatorPort().then((port) => connect(port, worker))
