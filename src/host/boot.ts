import type { Context } from '@deepseek-ai/cordis'
import type {} from '@deepseek-ai/cordis-plugin-loader'
import { boot } from '@deepseek-ai/dsh-app-boot'
import type {} from '@deepseek-ai/dsh-workspace'
import { modules, packageFiles } from 'virtual:dsh-tables'
import type { Chat } from '../protocol/chat.ts'
import { DSH_HOME, WORKSPACES_ROOT, type Files } from '../protocol/files.ts'
import { PACKAGE_ROOT, type HostPorts } from '../protocol/host.ts'
import type { Machine } from '../protocol/machine.ts'
import { connect } from '../protocol/rpc.ts'
import { readOnlyFiles } from './files/read-only.ts'
import { mount } from './files/tree.ts'
import { currentWorkspace, MachineLink } from './machine-link.ts'
import { process } from './node/globals.ts'

const FIRST_WORKSPACE = `${WORKSPACES_ROOT}/project`

function importRow(name: string): Promise<unknown> {
  const load = Object.hasOwn(modules, name) ? modules[name] : undefined
  return load ? load() : Promise.reject(new Error(`${name} is not part of this extension`))
}

/** There is only ever one host, so a lock file at start was left by a crash, and would refuse every save. */
async function removeStaleLocks(storage: Files): Promise<void> {
  for (const { name } of await storage.readdir(DSH_HOME)) {
    if (name.endsWith('.lock')) await storage.remove(`${DSH_HOME}/${name}`, false)
  }
}

/** A user with no workspace could not type a task. */
async function ensureWorkspace(ctx: Context, storage: Files): Promise<void> {
  if (ctx.workspaceRegistry.list().length > 0) return
  await storage.mkdir(FIRST_WORKSPACE, 0o755, true)
  await ctx.workspaceRegistry.create(FIRST_WORKSPACE)
}

/** Starts the published dsh on what the broker offers. */
export async function bootDsh(ports: HostPorts): Promise<Context> {
  const storage = connect<Files>(ports.files)
  const machine = new MachineLink(connect<Machine>(ports.machine))
  const chat = connect<Chat>(ports.chat)
  await removeStaleLocks(storage)
  // The `!!js` expressions in dsh's rows read it as a global.
  Object.assign(globalThis, { process })

  const ctx = await boot('sidecar', `${PACKAGE_ROOT}/cordis.yml`, [], (root) => {
    mount({
      storage,
      package: readOnlyFiles(packageFiles),
      guest() {
        const workspace = currentWorkspace(root)
        return workspace === undefined ? undefined : machine.files(workspace)
      },
    })
    Object.assign(root.loader, { internal: { import: importRow } })
    root.logger.exporter({
      export({ type, name, args }) {
        if (type === 'error' || type === 'warn') console[type](name, ...args)
      },
    })
    root.provide('machine', machine)
    // A plain object, because cordis probes a service for members and the remote answers to any name.
    root.provide('chat', {
      send: (request) => chat.send(request),
      lastSend: (site, thread) => chat.lastSend(site, thread),
    } satisfies Chat)
  })
  await ensureWorkspace(ctx, storage)
  return ctx
}
