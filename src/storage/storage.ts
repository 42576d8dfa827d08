import type { Files, WorkspaceExport } from '../protocol/files.ts'
import { filesOf } from './files.ts'
import { Server } from './ninep/server.ts'
import type { Medium } from './store/medium.ts'
import { Store } from './store/store.ts'
import { Upkeep } from './store/upkeep.ts'
import { Volume } from './volume.ts'

export interface Storage {
  files: Files
  workspaceExport: WorkspaceExport
}

/** Opens the volume on a medium, or makes one on an empty medium. Throws if it is damaged or too new. */
export function openStorage(medium: Medium): Storage {
  const store = new Store(medium)
  const volume = new Volume(store)
  const upkeep = new Upkeep(store)
  const sync = (): Promise<void> => upkeep.sync()
  let unmount: (() => void) | undefined

  async function mount(): Promise<MessagePort> {
    unmount?.()
    const server = new Server(volume)
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = ({ data }) => {
      const reply = server.answer(data)
      port1.postMessage(reply, [reply.buffer])
    }
    unmount = () => {
      port1.onmessage = null
      port1.close()
      server.close()
    }
    return port2
  }

  return { files: filesOf(volume, sync), workspaceExport: { mount, sync } }
}
