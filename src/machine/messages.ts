import { z } from 'zod'
import type { Command } from '../protocol/machine.ts'

/** What the daemon is asked. It answers with `reply` or `failed`; `spawn` with the events of its command. */
export type Request =
  | { type: 'start'; imageId: string }
  | { type: 'sync' }
  | { type: 'warm'; workspace: string }
  | { type: 'file'; workspace: string; method: string; args: unknown[] }
  | { type: 'stdin'; command: number }
  | ({ type: 'spawn'; stdin: boolean } & Command)

/** What the daemon is told. Only `ping` is answered, as a sign of life. */
export type Notice =
  | { type: 'clock' | 'ping'; nowMs: number }
  | { type: 'end-stdin' | 'terminate'; command: number }
  | { type: 'acknowledge'; command: number; size: number }

/** The most data that one request or one reply carries. */
export const MAX_BODY_BYTES = 256 << 10

const id = z.int()

/** What the daemon says, under the id of a request. */
export const messageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('reply'), id, value: z.unknown().optional() }),
  z.object({ type: z.literal('failed'), id, code: z.string(), message: z.string() }),
  z.object({ type: z.literal('started'), id, pid: z.int() }),
  z.object({ type: z.literal(['stdout', 'stderr']), id }),
  z.object({ type: z.literal('exit'), id, exitCode: z.int().nullable(), signal: z.string().nullable() }),
  z.object({ type: z.literal('gone'), id }),
])
export type Message = z.infer<typeof messageSchema>
