import { codeOf, messageOf } from '../protocol/errors.ts'
import type { Command, ProcessEvent } from '../protocol/machine.ts'
import { spans } from './blocks.ts'
import type { Guest, Listener } from './guest.ts'
import { MAX_BODY_BYTES, type Message } from './messages.ts'

/** A quarter of the daemon's window: a short command needs no acknowledgement at all. */
const ACKNOWLEDGED_BYTES = 64 << 10
/** The window, and two full pipes of the largest size. An honest daemon never has more under way. */
const MAX_UNREAD_BYTES = 4 << 20

export interface ProcessSetup {
  guest: Guest
  command: Command
  stdin: ReadableStream<Uint8Array> | undefined
  /** Makes the workspaces durable. The daemon has done so for the layer. */
  syncWorkspaces: () => Promise<void>
}

/** A command in the guest. Its output is acknowledged as it is read, so a slow reader slows the command. */
export class Process implements Listener {
  readonly events: ReadableStream<ProcessEvent>
  /** Resolves when the command's last process is gone. */
  readonly gone: Promise<void>
  readonly #guest: Guest
  readonly #id: number
  readonly #syncWorkspaces: () => Promise<void>
  readonly #stdin: ReadableStreamDefaultReader<Uint8Array> | undefined
  readonly #markGone: () => void
  #controller: ReadableStreamDefaultController<ProcessEvent> | undefined
  #unacknowledged = 0
  /** Keeps what follows `exit` behind the sync that `exit` waits for. */
  #reported = Promise.resolve()

  constructor({ guest, command, stdin, syncWorkspaces }: ProcessSetup) {
    const gone = Promise.withResolvers<void>()
    this.gone = gone.promise
    this.#markGone = gone.resolve
    this.#guest = guest
    this.#syncWorkspaces = syncWorkspaces
    this.#stdin = stdin?.getReader()
    this.events = new ReadableStream<ProcessEvent>({
      start: (controller) => void (this.#controller = controller),
      pull: () => this.#acknowledge(),
      // The command runs on, unheard.
      cancel: () => {
        this.#controller = undefined
        this.#acknowledge()
      },
    })
    this.#id = guest.open({ type: 'spawn', ...command, stdin: stdin !== undefined }, this)
    if (this.#stdin) void this.#feed(this.#stdin)
  }

  terminate(): void {
    this.#guest.tell({ type: 'terminate', command: this.#id })
  }

  hear(message: Message, body: Uint8Array): void {
    switch (message.type) {
      case 'started':
        return this.#controller?.enqueue({ type: 'started', pid: message.pid })
      case 'stdout':
      case 'stderr':
        return this.#output(message.type, body)
      case 'exit':
        this.#reported = this.#syncWorkspaces().then(
          () =>
            this.#controller?.enqueue({ type: 'exit', exitCode: message.exitCode, signal: message.signal }),
          (cause) => this.#end(failure(cause, "The command's files could not be saved: ")),
        )
        return
      case 'failed':
        return this.#finish({ type: 'failed', code: message.code, message: message.message })
      case 'gone':
        return this.#finish()
    }
  }

  abort(error: Error): void {
    this.#finish(failure(error))
  }

  #output(type: 'stdout' | 'stderr', data: Uint8Array): void {
    this.#unacknowledged += data.length
    if (this.#unacknowledged > MAX_UNREAD_BYTES) throw new Error('it sent more output than was asked for')
    if (this.#controller) this.#controller.enqueue({ type, data })
    else this.#acknowledge()
  }

  #acknowledge(): void {
    if (this.#unacknowledged < ACKNOWLEDGED_BYTES) return
    this.#guest.tell({ type: 'acknowledge', command: this.#id, size: this.#unacknowledged })
    this.#unacknowledged = 0
  }

  #finish(last?: ProcessEvent): void {
    this.#guest.close(this.#id)
    this.#markGone()
    this.#closeStdin()
    this.#reported = this.#reported.then(() => this.#end(last))
  }

  #end(last?: ProcessEvent): void {
    if (last) this.#controller?.enqueue(last)
    this.#controller?.close()
    this.#controller = undefined
  }

  #closeStdin(): void {
    // Cancelling rejects when the source has failed, which `#feed` has then dealt with.
    this.#stdin?.cancel().catch(() => {})
  }

  /** As with a pipe, a source that fails is the end of the input, and the command's outcome tells the rest. */
  async #feed(stdin: ReadableStreamDefaultReader<Uint8Array>): Promise<void> {
    try {
      for (let chunk = await stdin.read(); !chunk.done; chunk = await stdin.read()) {
        if (!(chunk.value instanceof Uint8Array)) return
        for (const { inRange, length } of spans(0, chunk.value.length, MAX_BODY_BYTES)) {
          const part = chunk.value.subarray(inRange, inRange + length)
          const { value: wantsMore } = await this.#guest.call({ type: 'stdin', command: this.#id }, part)
          if (!wantsMore) return
        }
      }
    } catch {
      return
    } finally {
      this.#closeStdin()
      this.#guest.tell({ type: 'end-stdin', command: this.#id })
    }
  }
}

export function failure(cause: unknown, context = ''): ProcessEvent {
  return { type: 'failed', code: codeOf(cause) ?? 'EIO', message: context + messageOf(cause) }
}
