import { z } from 'zod'
import { WORKSPACES_ROOT } from '../protocol/files.ts'
import type { Command } from '../protocol/machine.ts'

/** Linux's own limit on the arguments and environment of a program. */
const MAX_COMMAND_CHARACTERS = 2 << 20
const MAX_TIMER_MS = 2 ** 31 - 1

const text = z
  .string()
  .refine((value) => !value.includes('\0'), 'must not hold a NUL')
  .transform((value) => value.toWellFormed())

export const pathSchema = z.string().max(4096).startsWith('/').pipe(text)

export const workspaceSchema = pathSchema.refine(
  (path) => `${path}/`.startsWith(`${WORKSPACES_ROOT}/`) && !/\/\.{0,2}(\/|$)/.test(path),
  `must be ${WORKSPACES_ROOT} or a normalised path under it`,
)

export const commandSchema: z.ZodType<Command> = z
  .object({
    argv: z.array(text).refine(([program]) => Boolean(program), 'must name a program'),
    cwd: pathSchema,
    env: z.record(z.string().regex(/^[^=\0]+$/), text.nullable()),
    confinement: z.object({
      workspace: workspaceSchema,
      access: z.enum(['read-only', 'workspace-write', 'danger-full-access']),
    }),
    graceMs: z.number().nonnegative().max(MAX_TIMER_MS),
  })
  .refine(
    (command) => JSON.stringify(command).length <= MAX_COMMAND_CHARACTERS,
    `must be at most ${MAX_COMMAND_CHARACTERS} characters long`,
  )
