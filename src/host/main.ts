import './node/async-hooks.ts'
import type { Context } from '@deepseek-ai/cordis'
import type { Host } from '../protocol/host.ts'
import { connect, offer } from '../protocol/rpc.ts'
import { creatorPort } from '../protocol/worker.ts'
import { bootDsh } from './boot.ts'
import { createGateway } from './gateway.ts'

let dsh: Context
const clients = new Map<string, AbortController>()

const host: Host = {
  async boot(ports) {
    dsh = await bootDsh(ports)
  },
  async attach(client) {
    const lifetime = new AbortController()
    clients.set(client, lifetime)
    return offer(createGateway((request) => dsh.clientApi.fetch(request), lifetime.signal))
  },
  async detach(client) {
    clients.get(client)?.abort()
    clients.delete(client)
  },
}

void creatorPort().then((port) => connect(port, host))
self.postMessage('loaded')
