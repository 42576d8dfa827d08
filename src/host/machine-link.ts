import type { Context } from '@deepseek-ai/cordis'
import type {} from '@deepseek-ai/dsh-agent'
import type { Files } from '../protocol/files.ts'
import type { Machine } from '../protocol/machine.ts'
import { connect } from '../protocol/rpc.ts'

declare module '@deepseek-ai/cordis' {
  interface Context {
    machine: MachineLink
  }
}

/** The workspace of the agent whose work is running, if it is an agent's. */
export function currentWorkspace(ctx: Context): string | undefined {
  return ctx.get('agents')?.currentInitiator()?.session.header.cwd
}

/** The host's end of the machine. */
export class MachineLink {
  readonly remote: Machine
  private readonly trees = new Map<string, Promise<Files>>()

  constructor(remote: Machine) {
    this.remote = remote
  }

  /** The files that a command in this workspace sees. */
  files(workspace: string): Promise<Files> {
    let tree = this.trees.get(workspace)
    if (!tree) {
      tree = this.remote.files(workspace).then((port) => connect<Files>(port))
      this.trees.set(workspace, tree)
      tree.catch(() => this.trees.delete(workspace))
    }
    return tree
  }
}
