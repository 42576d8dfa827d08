import { SandboxProvider, type ConfinedArgv, type SandboxPolicy } from '@deepseek-ai/dsh-sandbox'
import { withConfinement } from './confinement.ts'

export default class MachineSandbox extends SandboxProvider {
  confine(argv: readonly string[], policy: SandboxPolicy): ConfinedArgv {
    return {
      argv: withConfinement(argv, policy),
      enforcement: 'full',
      denialSignatures: ['read-only file system'],
      // A command that cannot be confined fails to spawn, so there is no runner whose output needs reading.
      runnerFailureRules: [],
    }
  }
}
