import { join } from 'node:path'

export const ROOT = join(import.meta.dirname, '..')

/** The built extension, ready to be loaded unpacked. */
export const EXTENSION = join(ROOT, '.output/chrome-mv3')
