import { entryListSchema } from '@deepseek-ai/cordis-plugin-include'
import { load } from 'js-yaml'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { dshPath } from './packages.ts'
import { flatten, type Row } from './rows.ts'

export const PRESET_FILE = 'agent.cordis.yml'

/** Presets are trees of their own, which a patch layer cannot reach. `config` is merged into the row's. */
export const PRESET_EDITS: Record<string, { why: string; disabled?: true; config?: object }> = {
  'tool-pwsh': { why: 'The machine has no PowerShell.', disabled: true },
  'tool-web': {
    why: 'Its search needs an API key and the network, and the host has neither.',
    disabled: true,
  },
  'skill-filesystem': { why: 'Stored files cannot be watched.', config: { watch: false } },
  'tool-fs-search': { why: 'Its ripgrep runs on the emulated CPU.', config: { timeoutMs: 600_000 } },
}

export const OMITTED_PRESETS: Record<string, string> = {
  minimal: 'Its shell needs a terminal, and its file provider ignores permissions.',
}

export interface Preset {
  id: string
  folder: string
  /** As dsh ships them. */
  original: Row[]
  rows: Row[]
}

function edited(original: Row[]): Row[] {
  const rows = structuredClone(original)
  for (const row of flatten(rows)) {
    const { disabled, config } = PRESET_EDITS[row.id] ?? {}
    if (disabled) row.disabled = disabled
    if (config) row.config = { ...row.config, ...config }
  }
  return rows
}

export function presets(): Preset[] {
  const root = dshPath('dsh', 'config/agent-presets')
  return readdirSync(root)
    .filter((id) => !(id in OMITTED_PRESETS))
    .map((id) => {
      const folder = join(root, id)
      const original = load(readFileSync(join(folder, PRESET_FILE), 'utf8'), {
        schema: entryListSchema,
      }) as Row[]
      return { id, folder, original, rows: edited(original) }
    })
}
