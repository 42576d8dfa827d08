import { entryListSchema } from '@deepseek-ai/cordis-plugin-include'
import { build, type BuildOptions, type Plugin } from 'esbuild'
import { dump } from 'js-yaml'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PACKAGE_ROOT } from '../../src/protocol/host.ts'
import { ROOT } from '../paths.ts'
import { filesUnder, type PackagedFile } from './files.ts'
import { nodeShims, shimPath } from './node-shims.ts'
import { dshPath, manifestOf, packagesAmong } from './packages.ts'
import { PRESET_FILE, presets, type Preset } from './presets.ts'
import { liveNames, sidecarRows, type Row } from './rows.ts'

/** The rows that start a thread, each of which is bundled apart. */
const THREADS = ['dsh-code-runtime-worker-thread', 'dsh-workflow-worker-thread']

const toYaml = (rows: Row[]): string => dump(rows, { schema: entryListSchema })

function packageFiles(rows: Row[], shipped: Preset[]): Record<string, string> {
  const files: Record<string, string> = { [`${PACKAGE_ROOT}/cordis.yml`]: toYaml(rows) }
  for (const preset of shipped) {
    for (const path of filesUnder(preset.folder)) {
      files[`${PACKAGE_ROOT}/presets/${preset.id}/${path}`] =
        path === PRESET_FILE ? toYaml(preset.rows) : readFileSync(join(preset.folder, path), 'utf8')
    }
  }
  return files
}

/** The module behind a row's name. Ours are providers of the host, or plugins under packages/. */
function specifierOf(name: string): string {
  return name
    .replace(/^sidecar:(.*)/, './src/host/providers/$1.ts')
    .replace(/^sidecar-package:(.*)/, './packages/$1/src/index.ts')
}

/** The source of `virtual:dsh-tables`, which stands in for Node's module resolution. */
function tablesSource(): string {
  const rows = sidecarRows()
  const shipped = presets()
  const names = [...new Set(liveNames([...rows, ...shipped.flatMap((preset) => preset.rows)]))]
  const importer = (specifier: string): string => `() => import(${JSON.stringify(specifier)})`
  const typert = packagesAmong(names).filter((name) => manifestOf(name).exports?.['./typert'])
  return [
    `export const packageFiles = ${JSON.stringify(packageFiles(rows, shipped))}`,
    `export const modules = {${names.map((name) => `${JSON.stringify(name)}: ${importer(specifierOf(name))}`).join()}}`,
    `export const typertModules = [${typert.map((name) => importer(`${name}/typert`)).join()}]`,
  ].join('\n')
}

const tables: Plugin = {
  name: 'dsh-tables',
  setup(bundler) {
    bundler.onResolve({ filter: /^virtual:dsh-tables$/ }, ({ path }) => ({ path, namespace: 'tables' }))
    bundler.onLoad({ filter: /./, namespace: 'tables' }, () => ({
      contents: tablesSource(),
      resolveDir: ROOT,
    }))
  },
}

async function bundle(name: string, entry: string, options?: BuildOptions): Promise<PackagedFile> {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    bundle: true,
    format: 'iife',
    platform: 'browser',
    minify: true,
    keepNames: true,
    inject: [shimPath('globals')],
    define: { global: 'globalThis', DSH_VERSION: JSON.stringify(manifestOf('dsh').version) },
    plugins: [tables, nodeShims],
    ...options,
    write: false,
  })
  return { relativeDest: `dsh/${name}.js`, contents: outputFiles[0]!.text }
}

/** The host's Worker and its threads, as classic scripts. */
export function hostFiles(): Promise<PackagedFile[]> {
  // A native `await` would lose the AsyncLocalStorage stores: see src/host/node/async-hooks.ts.
  const supported = { 'async-await': false, 'async-generator': false, 'for-await': false }
  return Promise.all([
    bundle('host', './src/host/main.ts', { supported }),
    ...THREADS.map((name) => bundle(name, dshPath(name, 'lib/worker.cjs'))),
  ])
}
