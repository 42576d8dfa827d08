import type { Plugin } from 'esbuild'
import { readFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { ROOT } from '../paths.ts'

export const shimPath = (name: string): string => join(ROOT, 'src/host/node', `${name}.ts`)

/** Each file of src/host/node, with the modules that it stands for. */
const SHIMS: Record<string, string[]> = {
  'async-hooks': ['async_hooks'],
  buffer: ['buffer'],
  crypto: ['crypto'],
  fs: ['fs'],
  'fs-promises': ['fs/promises'],
  module: ['module'],
  os: ['os'],
  path: ['path'],
  ripgrep: ['@vscode/ripgrep'],
  timers: ['timers/promises', 'perf_hooks'],
  unavailable: ['child_process', 'chokidar', 'koffi', 'sharp', 'sqlite', 'ws', 'zlib'],
  url: ['url'],
  util: ['util', 'util/types'],
  vm: ['vm'],
  'worker-threads': ['worker_threads'],
}

/** The modules that a library provides whole. */
const LIBRARIES: Record<string, string> = { stream: 'readable-stream', events: 'events/events.js' }

/** Lets dsh's published modules run in a Worker. */
export const nodeShims: Plugin = {
  name: 'node-shims',
  setup(build) {
    // Only Code Mode's thread uses it, and it does not survive the lowering that the host's code goes through.
    build.onResolve({ filter: /^node-inspect-extracted$/ }, ({ path }) => ({
      path: join(ROOT, 'node_modules', path, 'dist/inspect.js'),
      sideEffects: false,
    }))

    build.onResolve({ filter: /^[^./]/ }, ({ path, kind }) => {
      const id = path.replace(/^node:/, '')
      const shim = Object.keys(SHIMS).find((name) => SHIMS[name]!.includes(id))
      if (shim) return { path: shimPath(shim) }
      return Object.hasOwn(LIBRARIES, id)
        ? build.resolve(LIBRARIES[id]!, { kind, resolveDir: ROOT })
        : undefined
    })

    build.onLoad({ filter: /@deepseek-ai[\\/].*[\\/]lib[\\/]index\.js$/ }, async ({ path }) => {
      // A row finds its thread's script from its own address: see src/host/node/worker-threads.ts.
      const address = JSON.stringify(`file:///${basename(dirname(dirname(path)))}/index.js`)
      const source = (await readFile(path, 'utf8')).replaceAll('import.meta.url', address)
      // A lowered async function has a prototype, so cordis would construct it and not await it.
      const isAsync = /^async function apply\(/m.test(source)
      return { contents: isAsync ? `${source}\napply.prototype = undefined` : source }
    })
  },
}
