import { z } from 'zod'
import { CodedError } from './errors.ts'

/** An argument from the sandboxed host, or `EINVAL` with `preface` and what is wrong with it. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, preface = ''): T {
  const result = schema.safeParse(value)
  if (!result.success) throw new CodedError('EINVAL', preface + z.prettifyError(result.error))
  return result.data
}
