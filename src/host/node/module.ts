import { transform } from 'sucrase'
import { unavailable } from './unavailable.ts'

/** dsh's rows require nothing but their own version. */
export function createRequire(): (id: string) => object {
  return (id) => (id === '../package.json' ? { version: DSH_VERSION } : unavailable())
}

export function stripTypeScriptTypes(code: string): string {
  return transform(code, { transforms: ['typescript'], disableESTransforms: true }).code
}
