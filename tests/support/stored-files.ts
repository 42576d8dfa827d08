import { build } from 'esbuild'
import { globSync } from 'node:fs'
import { join } from 'node:path'
import { EXTENSION } from '../../scripts/paths.ts'
import type { Sidecar } from './sidecar.ts'

export const WORKSPACE = '/workspace/project'

/**
 * Writes files into the first workspace through the extension's own storage Worker. The store has one owner, so
 * call this before the panel is first opened.
 */
export async function seedWorkspace(sidecar: Sidecar, files: Record<string, string>): Promise<void> {
  const [worker] = globSync('assets/storage-*.js', { cwd: EXTENSION })
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'seed-page.ts')],
    bundle: true,
    write: false,
    globalName: 'seedPage',
  })
  const entries = Object.entries(files).map(([path, text]) => [`${WORKSPACE}/${path}`, text])
  const page = await sidecar.extensionTab()
  await page.evaluate(
    `${outputFiles[0]!.text}; seedPage.seed(${JSON.stringify(`/${worker}`)}, ${JSON.stringify(entries)})`,
  )
  await page.close()
}
