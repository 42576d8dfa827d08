import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../paths.ts'

export const SCOPE = '@deepseek-ai/'

interface Manifest {
  version: string
  exports?: Record<string, string | { default: string }>
  dsh?: { client?: { platform: string } }
}

/** A path inside an installed package of dsh, whose name may be given without its scope. */
export function dshPath(name: string, ...path: string[]): string {
  return join(ROOT, 'node_modules', SCOPE, name.replace(SCOPE, ''), ...path)
}

export function manifestOf(name: string): Manifest {
  return JSON.parse(readFileSync(dshPath(name, 'package.json'), 'utf8')) as Manifest
}

/** The row names that are a whole dsh package, each once. */
export function packagesAmong(names: string[]): string[] {
  return [...new Set(names)].filter((name) => name.startsWith(SCOPE) && name.split('/').length === 2)
}
