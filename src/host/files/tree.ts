import { codeOf } from '../../protocol/errors.ts'
import { DSH_HOME, WORKSPACES_ROOT, type Files } from '../../protocol/files.ts'
import { resolve } from '../node/path.ts'

/** The three places that a path of the host can lie in. */
export interface Mounts {
  storage: Files
  package: Files
  /** The rest of the machine, as the running agent's commands see it; nothing when no agent is asking. */
  guest(): Promise<Files> | undefined
}

let mounts: Mounts

export function mount(next: Mounts): void {
  mounts = next
}

const isUnder = (root: string, path: string): boolean => path === root || path.startsWith(`${root}/`)

/** dsh looks for `/.git` and the like on every turn, which must not wait for the machine. */
const isHostOnly = (path: string): boolean => path === '/' || path.startsWith('/.') || isUnder('/dsh', path)

/** Runs a file call where its path lies. `call` gets the path absolute and normalised. */
export async function at<Result>(
  target: string,
  call: (files: Files, path: string) => Promise<Result>,
): Promise<Result> {
  const path = resolve(target)
  if (!isUnder(WORKSPACES_ROOT, path) && !isUnder(DSH_HOME, path)) {
    const guest = isHostOnly(path) ? undefined : await mounts.guest()
    return call(guest ?? mounts.package, path)
  }
  try {
    return await call(mounts.storage, path)
  } catch (error) {
    // A symlink leads out of the workspaces, as a venv's python does. The machine sees both ends.
    const guest =
      codeOf(error) === 'EXDEV' && isUnder(WORKSPACES_ROOT, path) ? await mounts.guest() : undefined
    if (!guest) throw error
    return call(guest, path)
  }
}
