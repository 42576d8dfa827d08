import { z } from 'zod'
import { checked } from '../protocol/checked.ts'
import type { Files } from '../protocol/files.ts'
import { pathSchema } from './arguments.ts'
import { spans } from './blocks.ts'
import type { Guest, Reply } from './guest.ts'
import { MAX_BODY_BYTES } from './messages.ts'

/** A file in the guest can be endless, as /dev/zero is. */
const MAX_READ_BYTES = 256 << 20

const size = z.int().nonnegative()
const nanoseconds = z.string().max(30).pipe(z.coerce.bigint())
const statSchema = z.object({
  mode: size,
  ino: z.number(),
  nlink: size,
  size,
  mtimeNs: nanoseconds,
  ctimeNs: nanoseconds,
})
const entriesSchema = z.array(z.object({ name: z.string(), mode: size }))
const existingSchema = z.enum(['keep', 'truncate', 'refuse'])
const offsetSchema = z.union([size, z.literal('end')])

const path = (value: unknown): string => checked(pathSchema, value)
const mode = (value: unknown): number => checked(size.max(0o177777), value) & 0o7777
const flag = (value: unknown): boolean => checked(z.boolean(), value)

/** `Files` on the tree that a `workspace-write` command in a workspace sees. */
export function guestFiles(
  workspace: string,
  guest: () => Promise<Guest>,
  syncWorkspaces: () => Promise<void>,
): Files {
  async function call(method: string, args: unknown[], body?: Uint8Array): Promise<Reply> {
    return (await guest()).call({ type: 'file', workspace, method, args }, body)
  }

  async function change(method: string, ...args: unknown[]): Promise<void> {
    await call(method, args)
  }

  async function ask<T>(method: string, file: string, schema: z.ZodType<T>): Promise<T> {
    return schema.parse((await call(method, [path(file)])).value)
  }

  return {
    stat: (file) => ask('stat', file, statSchema),
    lstat: (file) => ask('lstat', file, statSchema),
    realpath: (file) => ask('realpath', file, z.string()),
    readdir: (folder) => ask('readdir', folder, entriesSchema),
    create: async (file, bits, existing) =>
      change('create', path(file), mode(bits), checked(existingSchema, existing)),
    truncate: async (file, length) => change('truncate', path(file), checked(size, length)),
    chmod: async (file, bits) => change('chmod', path(file), mode(bits)),
    mkdir: async (folder, bits, recursive) => change('mkdir', path(folder), mode(bits), flag(recursive)),
    remove: async (file, recursive) => change('remove', path(file), flag(recursive)),
    rename: async (from, to) => change('rename', path(from), path(to)),
    link: async (existing, file) => change('link', path(existing), path(file)),

    async read(file, offset, length) {
      const start = checked(size, offset)
      const parts: Uint8Array<ArrayBuffer>[] = []
      let total = 0
      do {
        const wanted = Math.min(checked(size, length) - total, MAX_BODY_BYTES)
        const { body } = await call('read', [path(file), start + total, wanted])
        parts.push(body as Uint8Array<ArrayBuffer>)
        total = checked(size.max(MAX_READ_BYTES, 'too much for one read'), total + body.length)
        if (body.length < wanted) break
      } while (total < length)
      return parts.length === 1 ? parts[0]! : new Blob(parts).bytes()
    },

    async write(file, offset, data) {
      const start = checked(offsetSchema, offset)
      const { length: total } = checked(z.instanceof(Uint8Array), data)
      // An empty write still fails as any other would.
      for (const { inRange, length } of spans(0, total || 1, MAX_BODY_BYTES)) {
        const at = start === 'end' ? start : start + inRange
        await call('write', [path(file), at], data.subarray(inRange, inRange + length))
      }
    },

    async sync() {
      await Promise.all([guest().then((started) => started.call({ type: 'sync' })), syncWorkspaces()])
    },
  }
}
