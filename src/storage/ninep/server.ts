import { codeOf } from '../../protocol/errors.ts'
import { ERRNO, type Errno, fail } from '../errno.ts'
import type { Volume } from '../volume.ts'
import { MAX_MESSAGE_SIZE, RLERROR } from './protocol.ts'
import { Session } from './session.ts'
import { Reader, Writer } from './wire.ts'

const NO_TAG = 0xffff

/** One 9P2000.L connection to the workspaces. */
export class Server {
  readonly #session: Session
  readonly #reply = new Writer(MAX_MESSAGE_SIZE)

  constructor(volume: Volume) {
    this.#session = new Session(volume)
  }

  /** Answers any message, however malformed, with exactly one reply. */
  answer(message: unknown): Uint8Array<ArrayBuffer> {
    let tag = NO_TAG
    try {
      if (!(message instanceof Uint8Array)) fail('EPROTO')
      const request = new Reader(message)
      const size = request.u32()
      const type = request.u8()
      tag = request.u16()
      if (size !== message.length || size > MAX_MESSAGE_SIZE) fail('EPROTO')
      this.#session.serve(type, request, this.#reply)
      return this.#reply.finish(type + 1, tag)
    } catch (error) {
      const [errno] = ERRNO[codeOf(error) as Errno] ?? ERRNO.EIO
      // The guest learns only a number.
      if (errno === ERRNO.EIO[0]) console.error(error)
      return this.#reply.restart().u32(errno).finish(RLERROR, tag)
    }
  }

  /** Lets go of every fid, and so of the files that were unlinked while open. */
  close(): void {
    this.#session.close()
  }
}
