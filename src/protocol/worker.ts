import { connect } from './rpc.ts'

/** Gives a Worker its one port, and returns the methods that it offers there. */
export function connectWorker<Remote extends object>(worker: Worker): Remote {
  const { port1, port2 } = new MessageChannel()
  worker.postMessage(null, [port2])
  return connect<Remote>(port1)
}

/** In a Worker: the port that its creator hands it. Call this before the script first yields. */
export function creatorPort(): Promise<MessagePort> {
  return new Promise((resolve) => {
    self.addEventListener('message', (event) => resolve(event.ports[0]!), { once: true })
  })
}
