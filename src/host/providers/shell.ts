import { SandboxBashExecutor } from '@deepseek-ai/dsh-bash-sandbox'
import type { ShellExecSpec, ShellProcess, ShellRunResult } from '@deepseek-ai/dsh-shell'
import { withConfinement } from './confinement.ts'

/** dsh leaves a command with full access unwrapped, but the machine must be told that too. */
function withFullAccess({ sandboxPolicy }: ShellExecSpec, argv: readonly string[]): readonly string[] {
  return sandboxPolicy?.mode === 'danger-full-access' ? withConfinement(argv, sandboxPolicy) : argv
}

export default class MachineShell extends SandboxBashExecutor {
  protected override runArgv(spec: ShellExecSpec, argv: readonly string[]): Promise<ShellRunResult> {
    return super.runArgv(spec, withFullAccess(spec, argv))
  }

  protected override startArgv(spec: ShellExecSpec, argv: readonly string[]): ShellProcess {
    return super.startArgv(spec, withFullAccess(spec, argv))
  }
}
