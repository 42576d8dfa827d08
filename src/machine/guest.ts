import { CodedError, messageOf } from '../protocol/errors.ts'
import type { Devices, Engine } from './engine.ts'
import { encodeFrame, type Frame, frameDecoder } from './frames.ts'
import { type Message, messageSchema, type Notice, type Request } from './messages.ts'

const IDLE_BEFORE_PAUSE_MS = 500
const HEARTBEAT_MS = 5000
/** Counted in beats and not by the clock, so that a computer that slept does not take its guest for hung. */
const MISSED_BEATS_OF_A_HANG = 24
const SEED_BYTES = 64

export interface GuestSetup {
  imageId: string
  disks: Pick<Devices, 'rootDisk' | 'layerDisk'>
  /** The 9p connection to the workspaces. The guest closes it when it stops. */
  workspaces: MessagePort
  restore: (devices: Devices) => Promise<Engine>
}

export interface Listener {
  hear(message: Message, body: Uint8Array): void
  /** The machine has stopped, and will say no more. */
  abort(error: CodedError): void
}

export interface Reply {
  value: unknown
  body: Uint8Array
}

/** One life of the machine, from its restore to its crash. It runs only while a request is open. */
export class Guest {
  readonly #workspaces: MessagePort
  readonly #listeners = new Map<number, Listener>()
  #engine: Engine | undefined
  #failure: CodedError | undefined
  #nextId = 1
  #missedBeats = 0
  #heartbeat: ReturnType<typeof setInterval> | undefined
  #pauseTimer: ReturnType<typeof setTimeout> | undefined

  static async start({ imageId, disks, workspaces, restore }: GuestSetup): Promise<Guest> {
    const guest = new Guest(workspaces)
    try {
      const engine = await restore({
        ...disks,
        onDaemonBytes: frameDecoder((frame) => guest.#receive(frame)),
        onFileRequest: (message) => workspaces.postMessage(message, [message.buffer]),
        onCrash: (cause) => guest.stop(cause),
      })
      guest.#engine = engine
      workspaces.onmessage = (event: MessageEvent<Uint8Array>) => engine.answerFileRequest(event.data)
      // Every copy of the snapshot holds the same random state.
      await guest.call({ type: 'start', imageId }, crypto.getRandomValues(new Uint8Array(SEED_BYTES)))
    } catch (cause) {
      guest.stop(cause)
      throw guest.#failure
    }
    return guest
  }

  private constructor(workspaces: MessagePort) {
    this.#workspaces = workspaces
  }

  get stopped(): boolean {
    return this.#failure !== undefined
  }

  /** Sends a request and returns its id. The listener hears all that is said under it, until `close`. */
  open(request: Request, listener: Listener, body?: Uint8Array): number {
    if (this.#failure) throw this.#failure
    this.#wake()
    const id = this.#nextId++
    this.#listeners.set(id, listener)
    this.#engine?.sendToDaemon(encodeFrame({ ...request, id }, body))
    return id
  }

  close(id: number): void {
    if (this.#listeners.delete(id) && this.#listeners.size === 0) {
      this.#pauseTimer = setTimeout(() => this.#pause(), IDLE_BEFORE_PAUSE_MS)
    }
  }

  call(request: Request, body?: Uint8Array): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const hear = (message: Message, replyBody: Uint8Array) => {
        this.close(message.id)
        if (message.type === 'reply') resolve({ value: message.value, body: replyBody })
        else if (message.type === 'failed') reject(new CodedError(message.code, message.message))
        else reject(new CodedError('EPROTO', `The machine answered ${request.type} with ${message.type}.`))
      }
      this.open(request, { hear, abort: reject }, body)
    })
  }

  tell(notice: Notice): void {
    this.#engine?.sendToDaemon(encodeFrame({ ...notice, id: 0 }))
  }

  /** Ends this life, and fails every open request with the cause. */
  stop(cause: unknown): void {
    if (this.#failure) return
    this.#failure = new CodedError('EIO', `The Linux machine failed: ${messageOf(cause)}`)
    this.#pause()
    this.#engine?.destroy()
    this.#engine = undefined
    this.#workspaces.close()
    const listeners = [...this.#listeners.values()]
    this.#listeners.clear()
    for (const listener of listeners) listener.abort(this.#failure)
  }

  #receive({ header, body }: Frame): void {
    this.#missedBeats = 0
    const message = messageSchema.parse(header)
    this.#listeners.get(message.id)?.hear(message, body)
  }

  #wake(): void {
    clearTimeout(this.#pauseTimer)
    if (this.#heartbeat) return
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS)
    this.#engine?.resume()
    this.tell({ type: 'clock', nowMs: Date.now() })
  }

  #pause(): void {
    clearTimeout(this.#pauseTimer)
    clearInterval(this.#heartbeat)
    this.#heartbeat = undefined
    this.#engine?.pause()
  }

  #beat(): void {
    if (++this.#missedBeats > MISSED_BEATS_OF_A_HANG) this.stop('it stopped answering')
    else this.tell({ type: 'ping', nowMs: Date.now() })
  }
}
