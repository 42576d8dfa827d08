import { V86, type V86Options } from 'v86'
import type { Devices, Engine } from '../engine.ts'
import { drive, forwardFlushes } from './drive.ts'
import { type Core, internalsOf } from './internals.ts'

const MEMORY_BYTES = 512 << 20
const CONSOLE_BUFFER_BYTES = 4096
const KEPT_LOG_CHARACTERS = 2000
const JIT_PAGES_PER_MODULE = 1

/** Runs a task as soon as the messages that are waiting have been delivered. A timer would be too slow. */
export type NextTurn = (task: () => void) => void

export interface V86Setup {
  wasm: BufferSource
  nextTurn: NextTurn
  /** What to boot, for a machine that is not restored from a snapshot. */
  boot?: Pick<V86Options, 'bios' | 'vga_bios' | 'bzimage' | 'initrd' | 'cmdline'>
}

export class V86Engine implements Engine {
  readonly #devices: Devices
  readonly #emulator: V86
  readonly #core: Core
  readonly #unsent: Uint8Array[] = []
  /** Any of v86's reply callbacks can deliver any reply: it finds the request by its tag. */
  readonly #answer: (message: Uint8Array) => void
  #timer: ReturnType<typeof setTimeout> | undefined
  #destroyed = false

  static async create(devices: Devices, { wasm, nextTurn, boot }: V86Setup): Promise<V86Engine> {
    const module = await WebAssembly.compile(wasm)
    const loaded = Promise.withResolvers<void>()
    let answer: ((message: Uint8Array) => void) | undefined
    // No network backend is named, so v86 drops whatever a guest would send.
    const emulator = new V86({
      ...boot,
      wasm_fn: async (imports) => {
        const instance = WebAssembly.instantiate(module, imports)
        instance.catch(loaded.reject)
        return (await instance).exports
      },
      memory_size: MEMORY_BYTES,
      vga_memory_size: 1 << 20,
      hda: drive(devices.rootDisk, devices.onCrash),
      hdb: drive(devices.layerDisk, devices.onCrash),
      virtio_console: { type: 'none' },
      filesystem: {
        handle9p(request, reply) {
          answer = reply
          devices.onFileRequest(request as Uint8Array<ArrayBuffer>)
        },
      },
      disable_keyboard: true,
      disable_mouse: true,
      disable_speaker: true,
    })
    emulator.add_listener('emulator-loaded', () => loaded.resolve())
    await loaded.promise
    return new V86Engine(devices, emulator, nextTurn, (message) => answer?.(message))
  }

  private constructor(
    devices: Devices,
    emulator: V86,
    nextTurn: NextTurn,
    answer: Engine['answerFileRequest'],
  ) {
    this.#devices = devices
    this.#emulator = emulator
    this.#core = internalsOf(emulator).v86
    this.#answer = answer
    // Small modules compile sooner, which matters more to short commands than the speed of a hot loop.
    this.#core.cpu.wm.exports.set_jit_config(1, JIT_PAGES_PER_MODULE)
    emulator.add_listener('virtio-console0-output-bytes', devices.onDaemonBytes)
    forwardFlushes(this.#core.cpu.devices.ide.primary.slave)
    this.#schedule(nextTurn)
    this.#watchKernel()
  }

  async restore(snapshot: ArrayBuffer): Promise<void> {
    // The memory is still untouched, and zeroing it would make the browser commit all of it.
    this.#core.cpu.zero_memory = () => {}
    await this.#emulator.restore_state(snapshot)
  }

  async snapshot(): Promise<ArrayBuffer> {
    await this.#emulator.stop()
    return this.#emulator.save_state()
  }

  sendToDaemon(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at += CONSOLE_BUFFER_BYTES) {
      this.#unsent.push(bytes.subarray(at, at + CONSOLE_BUFFER_BYTES))
    }
    this.#guard(() => this.#feedConsole())
  }

  answerFileRequest(message: Uint8Array): void {
    this.#guard(() => this.#answer(message))
  }

  resume(): void {
    this.#core.run()
  }

  pause(): void {
    this.#core.stop()
  }

  destroy(): void {
    this.#destroyed = true
    clearTimeout(this.#timer)
  }

  #guard(action: () => void): void {
    if (this.#destroyed) return
    try {
      action()
    } catch (cause) {
      this.#devices.onCrash(cause)
    }
  }

  /** v86 drops input for which the guest has posted no buffer. */
  #feedConsole(): void {
    const [queue] = this.#core.cpu.devices.virtio_console.virtio.queues
    while (this.#unsent.length > 0 && queue.has_request()) {
      internalsOf(this.#emulator).bus.send('virtio-console0-input-bytes', this.#unsent.shift()!)
    }
  }

  /** v86's own scheduler spins before each timer interrupt of an idle guest; this one sleeps. */
  #schedule(nextTurn: NextTurn): void {
    const core = this.#core
    core.unregister_yield()
    core.yield = (delayMs, tick) => {
      const runSlice = () =>
        this.#guard(() => {
          core.yield_callback(tick)
          this.#feedConsole()
        })
      clearTimeout(this.#timer)
      if (delayMs > 0) this.#timer = setTimeout(nextTurn, Math.ceil(delayMs), runSlice)
      else nextTurn(runSlice)
    }
  }

  /** The kernel is told to reboot on a panic, and the end of its log then names the cause. */
  #watchKernel(): void {
    let log = ''
    this.#emulator.add_listener('serial0-output-byte', (byte) => {
      log = (log + String.fromCharCode(byte)).slice(-KEPT_LOG_CHARACTERS * 10)
    })
    this.#core.cpu.reboot_internal = () => {
      const beforeTrace = log.split(/(?<=Kernel panic.*\r)/)[0]!
      throw new Error(`its kernel stopped.\n${beforeTrace.slice(-KEPT_LOG_CHARACTERS).trim()}`)
    }
  }
}
