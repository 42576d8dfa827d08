import type { FsEditOutcome } from '@deepseek-ai/dsh-fs'
import { SandboxedFileSystem } from '@deepseek-ai/dsh-fs-sandbox'
import { keepByteOrderMark } from '../node/util.ts'

/** dsh's own provider, except that it would drop a byte order mark when it writes an edited file back. */
export default class SidecarFileSystem extends SandboxedFileSystem {
  override editText(...args: Parameters<SandboxedFileSystem['editText']>): Promise<FsEditOutcome> {
    return keepByteOrderMark.run(true, () => super.editText(...args))
  }
}
