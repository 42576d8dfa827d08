import type { V86 } from 'v86'

export interface IdeDrive {
  /** What was given as `hda` or `hdb`. */
  buffer: unknown
  ata_command: (this: IdeDrive, command: number) => void
}

/** The parts of v86 that we use and that it does not publish. They are why its version is pinned. */
export interface Internals {
  bus: { send(name: 'virtio-console0-input-bytes', bytes: Uint8Array): void }
  v86: Core
}

export interface Core {
  /** Asks for `yield_callback(tick)` after a delay, which is 0 while the guest has work. */
  yield(delayMs: number, tick: number): void
  /** Runs the CPU for a slice, unless a later tick has been asked for since. */
  yield_callback(tick: number): void
  unregister_yield(): void
  run(): void
  stop(): void
  cpu: {
    wm: { exports: { set_jit_config(setting: number, value: number): void } }
    zero_memory: (start: number, length: number) => void
    reboot_internal(): void
    devices: {
      virtio_console: { virtio: { queues: [{ has_request(): boolean }] } }
      ide: { primary: { slave: IdeDrive } }
    }
  }
}

export function internalsOf(emulator: V86): Internals {
  return emulator as unknown as Internals
}
