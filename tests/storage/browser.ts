import { build } from 'esbuild'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { BrowserContext, Page } from 'playwright-core'
import { killChromium, launchChromium } from '../support/chromium.ts'

async function bundle(path: string): Promise<string> {
  const entryPoints = [join(import.meta.dirname, path)]
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    format: 'esm',
    minify: true,
    write: false,
  })
  return outputFiles[0]!.text
}

/** Serves the storage Worker and a page that starts it, to a Chromium with a profile of its own. */
export async function storageBrowser() {
  const scripts: Record<string, string> = {
    '/page.js': await bundle('page.ts'),
    '/worker.js': await bundle('../../src/storage/worker.ts'),
  }
  const server = createServer(({ url = '' }, response) => {
    response.setHeader('content-type', scripts[url] ? 'text/javascript' : 'text/html')
    response.setHeader('content-security-policy', "script-src 'self'")
    response.end(scripts[url] ?? '<script type="module" src="/page.js"></script>')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const profile = await mkdtemp(join(tmpdir(), 'storage-'))
  let context: BrowserContext | undefined

  return {
    origin,
    async newPage(): Promise<Page> {
      context ??= await launchChromium({ profile })
      const page = await context.newPage()
      await page.goto(origin)
      return page
    },
    async kill(): Promise<void> {
      await killChromium(context!)
      context = undefined
    },
    async close(): Promise<void> {
      await context?.close()
      server.close()
      await rm(profile, { recursive: true, maxRetries: 5 })
    },
  }
}
