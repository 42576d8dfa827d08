import type { StorageWorker } from '../protocol/files.ts'
import { connectFrame } from '../protocol/frame.ts'
import type { Host } from '../protocol/host.ts'
import { holdForLife } from '../protocol/locks.ts'
import type { MachineWorker } from '../protocol/machine.ts'
import { BROKER_LOCK } from '../protocol/panel.ts'
import { offer } from '../protocol/rpc.ts'
import { connectWorker } from '../protocol/worker.ts'
import { askingChat } from './asking-chat.ts'
import { createChat } from './chat/index.ts'
import { servePanel } from './panels.ts'
import { openRecords } from './records.ts'
import { SiteGrants } from './site-grants.ts'

/** Starts the broker: it joins the Workers, the sandboxed host and the panels, and holds what they may not. */
export function startBroker(workers: { storage: Worker; machine: Worker }): void {
  const alive = holdForLife(BROKER_LOCK)
  const storage = connectWorker<StorageWorker>(workers.storage)
  const machine = connectWorker<MachineWorker>(workers.machine)
  const frame = Object.assign(document.createElement('iframe'), { src: '/host.html' })
  const sandbox = connectFrame<Host>(frame)
  document.body.append(frame)

  const records = openRecords()
  const grants = records.then((database) => new SiteGrants(database))
  const host = grants.then(async (sites) => {
    const chat = createChat({ records: await records, settings: (site) => sites.settings(site) })
    await sandbox.boot({
      files: await storage.files(),
      machine: await machine.open(await storage.workspaceExport()),
      chat: offer(askingChat(chat, sites)),
    })
    return sandbox
  })

  navigator.serviceWorker.onmessage = ({ data: id, ports: [port] }: MessageEvent<string>) => {
    void alive.then(() => servePanel(id, port!, { grants, host }))
  }
}
