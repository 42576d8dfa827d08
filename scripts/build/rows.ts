import type { EntryOptions } from '@deepseek-ai/cordis-plugin-loader'
import { composeEntries, loadOverlayPatches } from '@deepseek-ai/dsh-app-boot'
import { join } from 'node:path'
import { ROOT } from '../paths.ts'
import { dshPath } from './packages.ts'

export type Row = EntryOptions

export const PATCH_FILE = join(ROOT, 'src/host/cordis.patch.yml')

/** Composes layers with dsh's own composer. A patch that names no row is a fault, as after an upgrade. */
function compose(files: string[]): Row[] {
  const layers = files.map((file) => loadOverlayPatches('build', file))
  return composeEntries(layers, (warning) => {
    throw new Error(warning)
  })
}

const WEB_LAYERS = ['dsh-base', 'dsh-web-app'].map((name) => dshPath(name, 'cordis.patch.yml'))

/** The rows that `dsh web` runs. */
export const webRows = (): Row[] => compose(WEB_LAYERS)

/** The rows that the extension runs. */
export const sidecarRows = (): Row[] => compose([...WEB_LAYERS, PATCH_FILE])

/** The rows with every group replaced by its members. */
export function flatten(rows: Row[]): Row[] {
  return rows.flatMap((row) => (row.group ? flatten(row.config as Row[]) : [row]))
}

/** The module names of the rows that are not plainly off. One under a `!!js` condition may be on. */
export function liveNames(rows: Row[]): string[] {
  return flatten(rows)
    .filter((row) => row.disabled !== true)
    .map((row) => row.name)
}
