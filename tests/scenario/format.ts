import { z } from 'zod'
import { SITE_IDS } from '../../src/sites/index.ts'

const reply = z.strictObject({
  thinking: z.string().optional(),
  text: z.string().optional(),
  calls: z.array(z.object({ name: z.string(), arguments: z.unknown() })).optional(),
  fault: z.enum(['rate_limit', 'muted', 'logged_out', 'captcha', 'cut', 'silence']).optional(),
})

const isInsideWorkspace = (path: string) => path.split('/').every((name) => name !== '' && name !== '..')

const scenario = z.object({
  site: z.enum(SITE_IDS),
  prompt: z.string().regex(/\S/, 'must not be blank'),
  files: z
    .record(z.string(), z.string())
    .superRefine((files, context) => {
      for (const path of Object.keys(files).filter((name) => !isInsideWorkspace(name))) {
        context.addIssue(`"${path}" is not a file's path inside the workspace`)
      }
    })
    .default({}),
  replies: z.array(reply),
  approve: z.boolean().default(false),
})

export type Scenario = z.infer<typeof scenario>

/** Throws an error that names the field at fault. */
export function parseScenario(bytes: Uint8Array): Scenario {
  const result = scenario.safeParse(JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)))
  if (!result.success) throw new Error(z.prettifyError(result.error))
  return result.data
}
