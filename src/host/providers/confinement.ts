import type { Context } from '@deepseek-ai/cordis'
import type { SandboxExecutionPolicy } from '@deepseek-ai/dsh-sandbox'
import type {} from '@deepseek-ai/dsh-sandbox-policy'
import type { Access, Command } from '../../protocol/machine.ts'

/** dsh hands a policy from its sandbox seam to its subprocess seam as a wrapper program. This is ours. */
const WRAPPER = 'sidecar:confine'

export function withConfinement(argv: readonly string[], policy: SandboxExecutionPolicy): string[] {
  return [WRAPPER, policy.mode, policy.workspaceRoot, ...argv]
}

/**
 * Splits a wrapped argv. One that is not wrapped, such as the search tools' `rg`, may only read: the program
 * comes from the workspace's layer, where an earlier command could have replaced it.
 */
export function confinementOf(ctx: Context, argv: readonly string[]): Pick<Command, 'argv' | 'confinement'> {
  const [program, access, workspace, ...wrapped] = argv
  if (program === WRAPPER)
    return { argv: wrapped, confinement: { access: access as Access, workspace: workspace! } }

  const { mode, workspaceRoot } = ctx.sandboxPolicy.resolve({
    session: ctx.get('agents')?.currentInitiator()?.session,
  })
  return {
    argv: [...argv],
    confinement: { access: mode === 'danger-full-access' ? mode : 'read-only', workspace: workspaceRoot },
  }
}
