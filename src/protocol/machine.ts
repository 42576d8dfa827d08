/** dsh's sandbox modes. */
export type Access = 'read-only' | 'workspace-write' | 'danger-full-access'

export interface Confinement {
  /** `WORKSPACES_ROOT` or a folder under it. It also selects the writable layer over the image. */
  workspace: string
  access: Access
}

export interface Command {
  /** The program, looked up on PATH, and its arguments. No shell reads them. */
  argv: string[]
  cwd: string
  /** Laid over the machine's own environment; `null` removes a variable. */
  env: Record<string, string | null>
  confinement: Confinement
  /** How long SIGTERM has before SIGKILL, and how long output is drained after the program exits. */
  graceMs: number
}

/**
 * `started` comes first. `exit` follows the last output, once the command's writes are durable.
 * The stream closes when the whole process tree is gone, which can be later.
 */
export type ProcessEvent =
  | { type: 'started'; pid: number }
  | { type: 'stdout' | 'stderr'; data: Uint8Array }
  | { type: 'exit'; exitCode: number | null; signal: string | null }
  /** The program could not start (`code` is an errno name), or the machine failed under it. Nothing follows. */
  | { type: 'failed'; code: string; message: string }

/** The Linux machine. Every call starts it if it is not running. */
export interface Machine {
  /** Gets the machine and the workspace's layer ready ahead of their first command. */
  warm(workspace: string): Promise<void>
  /** Runs a command under an id that the caller chooses. Without `stdin` it reads /dev/null. */
  spawn(
    id: string,
    command: Command,
    stdin?: ReadableStream<Uint8Array>,
  ): Promise<ReadableStream<ProcessEvent>>
  /** Sends SIGTERM to the command's whole tree, and SIGKILL after its grace. Does nothing once it is gone. */
  terminate(id: string): Promise<void>
  /** A port that offers `Files` on the tree that a `workspace-write` command in this workspace sees. */
  files(workspace: string): Promise<MessagePort>
}

/** What the machine Worker offers the broker. */
export interface MachineWorker {
  /** Takes a port that offers `WorkspaceExport`, and returns one that offers `Machine`. */
  open(workspaceExport: MessagePort): Promise<MessagePort>
}
