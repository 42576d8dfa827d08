import type { Context } from '@deepseek-ai/cordis'
import {
  SubprocessRuntime,
  type SubprocessHandle,
  type SubprocessSpawnSpec,
} from '@deepseek-ai/dsh-subprocess'
import { confinementOf } from './confinement.ts'
import { MachineProcess } from './machine-process.ts'

/** dsh's subprocess seam, on the machine. */
export default class MachineSubprocess extends SubprocessRuntime {
  static inject = ['machine', 'sandboxPolicy']

  private readonly running = new Set<MachineProcess>()

  constructor(ctx: Context) {
    super(ctx)
    ctx.effect(() => async () => {
      for (const child of this.running) child.terminate()
      await Promise.all([...this.running].map((child) => child.gone))
    })
  }

  spawn(spec: SubprocessSpawnSpec): SubprocessHandle {
    spec.signal?.throwIfAborted()
    const env = Object.fromEntries(
      Object.entries(spec.env ?? {}).map(([name, value]) => [name, value ?? null]),
    )
    const command = { ...confinementOf(this.ctx, spec.argv), cwd: spec.cwd, env, graceMs: spec.graceMs }
    const child = new MachineProcess(this.ctx.machine, command, spec)
    this.running.add(child)
    void child.gone.then(() => this.running.delete(child))
    return child
  }

  async resolveExecutable(
    command: string,
    env?: Record<string, string>,
    signal?: AbortSignal,
  ): Promise<string> {
    if (command.includes('/') && !command.startsWith('/')) {
      throw new Error(`"${command}" is a relative path: give an absolute one, or a name on PATH`)
    }
    const output = { maxBytes: 4096 }
    const lookup = this.spawn({
      argv: ['/bin/bash', '-c', 'type -P -- "$0"', command],
      cwd: '/',
      stdio: { stdin: 'ignore', stdout: output, stderr: output },
      graceMs: 1000,
      env,
      signal,
    })
    const { exitCode } = await lookup.done
    signal?.throwIfAborted()
    if (exitCode !== 0) throw new Error(`"${command}" is not an executable in the machine`)
    return lookup.collected.stdout!.readFrom(0).text.trimEnd()
  }

  spawnTerminal(): Promise<never> {
    return Promise.reject(new Error('The machine runs commands on pipes, and offers no terminal.'))
  }
}
