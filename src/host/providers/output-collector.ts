import type {
  SubprocessCollect,
  SubprocessOutputRead,
  SubprocessOutputReader,
} from '@deepseek-ai/dsh-subprocess'
import { Mutex } from 'async-mutex'
import type { Files } from '../../protocol/files.ts'

/** Each write to the machine is a round trip, so a spill is written in pieces of about this size. */
const SPILL_BATCH_BYTES = 1 << 20

/** The tail of one output stream. Once that overflows, the whole stream also goes to a file in the machine. */
export class OutputCollector implements SubprocessOutputReader {
  private readonly limits: SubprocessCollect
  private readonly files: () => Promise<Files>
  private readonly flushing = new Mutex()
  /** The stream's last bytes: the tail, and all that is still to be spilled. */
  private chunks: Uint8Array[] = []
  private held = 0
  private total = 0
  private spilled = 0
  private spillPath: string | undefined

  constructor(limits: SubprocessCollect, files: () => Promise<Files>) {
    this.limits = limits
    this.files = files
    if (limits.spill) this.spillPath = `/tmp/dsh-output-${crypto.randomUUID()}.log`
  }

  async push(chunk: Uint8Array): Promise<void> {
    this.chunks.push(chunk)
    this.held += chunk.length
    this.total += chunk.length
    if (this.held > 2 * this.limits.maxBytes + SPILL_BATCH_BYTES) await this.flush()
  }

  /** Brings the spill file up to date, and lets go of all but the tail. */
  flush(): Promise<void> {
    return this.flushing.runExclusive(async () => {
      if (this.total <= this.limits.maxBytes) return
      await this.spill()
      const kept = Math.max(this.limits.maxBytes, this.spillPath ? this.total - this.spilled : 0)
      this.chunks = [new Uint8Array(this.last(kept))]
      this.held = kept
    })
  }

  readFrom(fromByte: number): SubprocessOutputRead {
    const wanted = this.total - fromByte
    const lossy = wanted > this.limits.maxBytes
    // The reader of a job that still runs is about to look in the file for what it missed.
    if (lossy) void this.flush()
    const bytes = this.last(Math.min(wanted, this.limits.maxBytes))
    return {
      text: new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes),
      nextOffset: this.total,
      lossy,
      ...(this.spillPath && this.total > this.limits.maxBytes && { spillPath: this.spillPath }),
    }
  }

  private last(count: number): Uint8Array {
    return Buffer.concat(this.chunks).subarray(this.held - count)
  }

  /** A spill that is too large or cannot be written is given up. The command and its tail are unharmed. */
  private async spill(): Promise<void> {
    const path = this.spillPath
    if (!path || this.spilled === this.total) return
    try {
      const files = await this.files()
      if (this.total > this.limits.spill!.maxBytes) {
        this.spillPath = undefined
        return await files.remove(path, false)
      }
      if (this.spilled === 0) await files.create(path, 0o600, 'refuse')
      const unwritten = new Uint8Array(this.last(this.total - this.spilled))
      await files.write(path, 'end', unwritten)
      this.spilled += unwritten.length
    } catch {
      this.spillPath = undefined
    }
  }
}
