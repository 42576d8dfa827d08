// Prints how the extension's rows differ from those of `dsh web`, and why. A difference without a reason fails.
import { readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { parseDocument, visit } from 'yaml'
import { manifestOf } from './build/packages.ts'
import { OMITTED_PRESETS, PRESET_EDITS, presets } from './build/presets.ts'
import { flatten, PATCH_FILE, sidecarRows, webRows, type Row } from './build/rows.ts'

export interface Difference {
  id: string
  change: 'added' | 'disabled' | 'configured'
  why: string
}

/** The comment above each entry of the patch layer, by the row's id. */
function patchReasons(): Map<string, string> {
  const document = parseDocument(readFileSync(PATCH_FILE, 'utf8'), { logLevel: 'error' })
  const reasons = new Map<string, string>()
  visit(document, {
    Map(_key, node) {
      const id = node.get('id')
      if (typeof id === 'string' && node.commentBefore)
        reasons.set(id, node.commentBefore.split('\n').at(-1)!.trim())
    },
  })
  return reasons
}

export function differences(
  theirs: Row[],
  ours: Row[],
  reasonFor: (id: string) => string | undefined,
): Difference[] {
  const originals = new Map(flatten(theirs).map((row) => [row.id, row]))
  return flatten(ours).flatMap((row) => {
    const original = originals.get(row.id)
    if (isDeepStrictEqual(original, row)) return []
    const why = reasonFor(row.id)
    if (!why) throw new Error(`The row "${row.id}" differs from dsh web, and no reason is given.`)
    const change = !original ? 'added' : row.disabled === true ? 'disabled' : 'configured'
    return [{ id: row.id, change, why }]
  })
}

function print(title: string, rows: Row[], found: Difference[]): void {
  console.log(`\n${title}: ${found.length} of ${flatten(rows).length} rows differ`)
  for (const { id, change, why } of found) console.log(`  ${change.padEnd(11)}${id.padEnd(28)}${why}`)
}

if (import.meta.main) {
  console.log(`DSH Sidecar against dsh web ${manifestOf('dsh').version}`)
  const reasons = patchReasons()
  const rows = sidecarRows()
  print(
    'Host and client',
    rows,
    differences(webRows(), rows, (id) => reasons.get(id)),
  )
  for (const preset of presets()) {
    print(
      `Preset ${preset.id}`,
      preset.rows,
      differences(preset.original, preset.rows, (id) => PRESET_EDITS[id]?.why),
    )
  }
  for (const [id, why] of Object.entries(OMITTED_PRESETS)) console.log(`\nPreset ${id}: left out. ${why}`)
}
