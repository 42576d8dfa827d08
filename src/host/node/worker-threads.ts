// Both ends of node:worker_threads, for the threads of Code Mode and workflows. A thread is a nested Worker,
// which holds none of the host's ports.
import { EventEmitter } from 'events'
import { startPackagedWorker } from '../packaged-worker.ts'
import { carry } from './async-hooks.ts'

/** Sent to a thread and echoed by it. dsh's own messages are all objects. */
const PING = 'ping'

export const workerData = globalThis.packagedWorker?.data

export const parentPort = {
  postMessage: (message: unknown): void => self.postMessage(message),
  on(_event: 'message', listener: (message: unknown) => void): void {
    self.addEventListener('message', ({ data }) => (data === PING ? self.postMessage(PING) : listener(data)))
  },
}

/** A Worker has no output of its own to capture. */
const endedStream = (): object => Object.assign(new EventEmitter(), { readableEnded: true })

export class Worker extends EventEmitter {
  readonly stdout = endedStream()
  readonly stderr = endedStream()
  readonly performance = { eventLoopUtilization: () => ({ active: this.busyMs() }) }
  private readonly worker: globalThis.Worker
  private pastBusyMs = 0
  private pingedAt: number | undefined

  /** `entry` is `/<package>/worker.cjs`, which the build bundles as `<package>.js` beside the host. */
  constructor(entry: string, options: { workerData: unknown }) {
    super()
    const script = new URL(`${entry.split('/')[1]}.js`, packagedWorker!.url)
    this.worker = startPackagedWorker(script.href, options.workerData)
    this.worker.onerror = carry((event: ErrorEvent) => this.emit('error', new Error(event.message)))
    this.worker.onmessage = carry(({ data }: MessageEvent) => {
      if (data !== PING) return void this.emit('message', data)
      this.pastBusyMs = this.busyMs()
      this.pingedAt = undefined
    })
  }

  postMessage(message: unknown): void {
    this.worker.postMessage(message)
  }

  async terminate(): Promise<void> {
    this.worker.terminate()
    this.emit('exit', 1)
  }

  /** A thread is busy for as long as it leaves a ping unanswered. dsh asks every 25 ms. */
  private busyMs(): number {
    if (this.pingedAt === undefined) {
      this.pingedAt = performance.now()
      this.worker.postMessage(PING)
    }
    return this.pastBusyMs + performance.now() - this.pingedAt
  }
}
