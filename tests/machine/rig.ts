import { ensureImage } from '../../container/build.ts'
import { imageReader } from '../../container/node-platform.ts'
import type { Guest } from '../../src/machine/guest.ts'
import { createMachine } from '../../src/machine/machine.ts'
import { type Platform, startGuest } from '../../src/machine/start.ts'
import type { Files } from '../../src/protocol/files.ts'
import type { Access, Command, Machine, ProcessEvent } from '../../src/protocol/machine.ts'
import { connect } from '../../src/protocol/rpc.ts'
import { FILE_NAMES } from '../../src/storage/store/medium.ts'
import { MemoryDisk, memoryStorage } from '../../src/storage/testing/memory.ts'

export const WORKSPACE = '/workspace/one'
export const readImage = imageReader(await ensureImage())

export interface Options extends Partial<Omit<Command, 'confinement'>> {
  workspace?: string
  access?: Access
  stdin?: ReadableStream<Uint8Array>
}

export interface Outcome {
  stdout: string
  stderr: string
  last: ProcessEvent | undefined
}

/** A command under way. */
export class Running {
  readonly id: string
  readonly #events: ReadableStreamDefaultReader<ProcessEvent>
  readonly #output = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[] }
  #last: ProcessEvent | undefined

  constructor(id: string, events: ReadableStream<ProcessEvent>) {
    this.id = id
    this.#events = events.getReader()
  }

  printed(text: string): Promise<Outcome> {
    return this.#readUntil(() => Buffer.concat(this.#output.stdout).includes(text))
  }

  exited(): Promise<Outcome> {
    return this.#readUntil(() => this.#last?.type === 'exit')
  }

  gone(): Promise<Outcome> {
    return this.#readUntil(() => false)
  }

  async #readUntil(reached: () => boolean): Promise<Outcome> {
    while (!reached()) {
      const { value: event } = await this.#events.read()
      if (!event) break
      if ('data' in event) this.#output[event.type].push(event.data)
      this.#last = event
    }
    const { stdout, stderr } = this.#output
    return { stdout: String(Buffer.concat(stdout)), stderr: String(Buffer.concat(stderr)), last: this.#last }
  }
}

/** The real image in the real emulator, with storage and the layer disk in memory. */
export class Rig {
  readonly machine: Machine
  readonly storage: Files
  readonly platform: Platform
  readonly #workspaceDisk: MemoryDisk
  readonly #layerDisk: MemoryDisk
  readonly #ports: MessagePort[] = []
  /** The machine's latest life. */
  guest: Guest | undefined

  static async create(): Promise<Rig> {
    const rig = new Rig(new MemoryDisk(), new MemoryDisk())
    await rig.storage.mkdir(WORKSPACE, 0o755, true)
    return rig
  }

  private constructor(workspaceDisk: MemoryDisk, layerDisk: MemoryDisk) {
    this.#workspaceDisk = workspaceDisk
    this.#layerDisk = layerDisk
    const { files, workspaceExport } = memoryStorage(workspaceDisk)
    this.storage = files
    this.platform = {
      readImage,
      layerFile: async () => layerDisk.medium[FILE_NAMES[0]],
      nextTurn: setImmediate,
    }
    this.machine = createMachine(
      async () => (this.guest = await startGuest(this.platform, workspaceExport)),
      () => workspaceExport.sync(),
    )
  }

  async start(script: string, options: Options = {}): Promise<Running> {
    const { workspace = WORKSPACE, access = 'workspace-write', stdin, ...rest } = options
    const defaults = { argv: ['bash', '-c', script], cwd: workspace, env: {}, graceMs: 60_000 }
    const id = crypto.randomUUID()
    const command = { ...defaults, ...rest, confinement: { workspace, access } }
    return new Running(id, await this.machine.spawn(id, command, stdin))
  }

  async run(script: string, options?: Options): Promise<Outcome> {
    return (await this.start(script, options)).gone()
  }

  /** What a script prints. It must succeed in every line. */
  async output(script: string, options?: Options): Promise<string> {
    const outcome = await this.run(`set -e\n${script}`, options)
    if (outcome.last?.type !== 'exit' || outcome.last.exitCode !== 0) throw new Error(JSON.stringify(outcome))
    return outcome.stdout
  }

  async files(workspace = WORKSPACE): Promise<Files> {
    const port = await this.machine.files(workspace)
    this.#ports.push(port)
    return connect<Files>(port)
  }

  /** Stops this rig, and returns one that has only what was durable. */
  afterPowerCut(): Rig {
    this[Symbol.dispose]()
    return new Rig(this.#workspaceDisk.afterPowerCut(), this.#layerDisk.afterPowerCut())
  }

  [Symbol.dispose](): void {
    this.guest?.stop('the test is over')
    for (const port of this.#ports) port.close()
  }
}

export async function writeText(files: Files, path: string, text: string): Promise<void> {
  await files.create(path, 0o644, 'truncate')
  await files.write(path, 0, new TextEncoder().encode(text))
}

export async function readText(files: Files, path: string): Promise<string> {
  return new TextDecoder().decode(await files.read(path, 0, 1 << 20))
}
