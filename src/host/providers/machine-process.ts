import type {
  SubprocessHandle,
  SubprocessOutcome,
  SubprocessOutputMode,
  SubprocessSpawnSpec,
} from '@deepseek-ai/dsh-subprocess'
import { PassThrough, Writable } from 'node:stream'
import { CodedError } from '../../protocol/errors.ts'
import type { Command } from '../../protocol/machine.ts'
import type { MachineLink } from '../machine-link.ts'
import { OutputCollector } from './output-collector.ts'

const OUTPUTS = ['stdout', 'stderr'] as const
type Output = (typeof OUTPUTS)[number]

/** A Node stream for dsh to write to, and the web stream that the machine reads the same bytes from. */
function inputPipe(): [Writable, ReadableStream<Uint8Array>] {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>()
  const writer = writable.getWriter()
  const input = new Writable({
    write: (chunk: Uint8Array, _encoding, done) =>
      void writer.write(new Uint8Array(chunk)).then(() => done(), done),
    final: (done) => void writer.close().then(() => done(), done),
  })
  return [input, readable]
}

/** One command in the machine, as dsh's subprocess seam presents it. */
export class MachineProcess implements SubprocessHandle {
  pid = -1
  stdin: Writable | undefined
  stdout: PassThrough | undefined
  stderr: PassThrough | undefined
  readonly collected: Partial<Record<Output, OutputCollector>> = {}
  readonly done: Promise<SubprocessOutcome>
  /** Resolves once the whole tree is gone, however it ended. */
  readonly gone: Promise<void>
  private readonly id = crypto.randomUUID()
  private readonly machine: MachineLink
  private readonly events: ReturnType<MachineLink['remote']['spawn']>

  constructor(machine: MachineLink, command: Command, { stdio, signal }: SubprocessSpawnSpec) {
    this.machine = machine
    for (const name of OUTPUTS) this.openOutput(name, stdio[name], command.confinement.workspace)

    let input: ReadableStream<Uint8Array> | undefined
    if (stdio.stdin === 'pipe') [this.stdin, input] = inputPipe()
    else if (stdio.stdin !== 'ignore') input = new Blob([stdio.stdin.data]).stream()
    this.events = machine.remote.spawn(this.id, command, input)

    const terminate = (): void => this.terminate()
    signal?.addEventListener('abort', terminate)
    const outcome = Promise.withResolvers<SubprocessOutcome>()
    this.done = outcome.promise
    this.gone = this.follow(outcome.resolve)
      .catch(outcome.reject)
      .finally(() => {
        signal?.removeEventListener('abort', terminate)
        this.endPipes()
      })
  }

  terminate(): void {
    // A spawn or a machine that failed is reported through `done`.
    this.events.then(() => this.machine.remote.terminate(this.id)).catch(() => {})
  }

  waitForExit(signal?: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const giveUp = (): void => resolve(false)
      if (signal?.aborted) queueMicrotask(giveUp)
      signal?.addEventListener('abort', giveUp)
      void this.gone.then(() => {
        signal?.removeEventListener('abort', giveUp)
        resolve(true)
      })
    })
  }

  private openOutput(name: Output, mode: SubprocessOutputMode, workspace: string): void {
    if (mode === 'pipe') this[name] = new PassThrough()
    else if (mode !== 'inherit')
      this.collected[name] = new OutputCollector(mode, () => this.machine.files(workspace))
  }

  private async follow(exited: (outcome: SubprocessOutcome) => void): Promise<void> {
    for await (const event of await this.events) {
      if (event.type === 'failed') throw new CodedError(event.code, event.message)
      if (event.type === 'started') {
        this.pid = event.pid
      } else if (event.type === 'exit') {
        for (const name of OUTPUTS) await this.collected[name]?.flush()
        this.endPipes()
        exited({ exitCode: event.exitCode, signal: event.signal as NodeJS.Signals | null })
      } else {
        await this.deliver(event.type, event.data)
      }
    }
  }

  /** Resolves when the reader has taken the bytes, so that a slow one holds the command back. */
  private async deliver(name: Output, data: Uint8Array): Promise<void> {
    const pipe = this[name]
    const collector = this.collected[name]
    if (pipe) await new Promise((resolve) => pipe.write(data, resolve))
    else if (collector) await collector.push(data)
    else console.log(new TextDecoder().decode(data))
  }

  private endPipes(): void {
    for (const name of OUTPUTS) if (!this[name]?.writableEnded) this[name]?.end()
  }
}
