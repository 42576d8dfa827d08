// Node's globals. The build points every free use of these names here.
import { DSH_HOME, WORKSPACES_ROOT } from '../../protocol/files.ts'
import { carry } from './async-hooks.ts'
import { randomUUID } from './crypto.ts'
import * as url from './url.ts'

export { Buffer } from './buffer.ts'

/** Code Mode replaces `write` with its own capture before it runs a program. */
const discardingStream = (): { write(): boolean } => ({ write: () => true })

export const process = {
  env: { DSH_HOME },
  platform: 'linux',
  arch: 'ia32',
  pid: 1,
  argv: [],
  execArgv: [],
  execPath: '/usr/bin/node',
  // Below every version whose internal module loader cordis would try to borrow.
  versions: { node: '0.0.0' },
  stdout: discardingStream(),
  stderr: discardingStream(),
  cwd: (): string => WORKSPACES_ROOT,
  nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
    queueMicrotask(() => callback(...args))
  },
  emitWarning: console.warn,
  getBuiltinModule: (id: string): object | undefined => (id === 'node:url' ? url : undefined),
}

export function setImmediate(callback: () => void): void {
  void scheduler.postTask(carry(callback))
}

// A Worker of an opaque origin is not a secure context, so the browser leaves this out.
Object.assign(crypto, { randomUUID })
