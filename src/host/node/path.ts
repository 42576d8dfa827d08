import path from 'path-browserify'

// oxlint-disable-next-line typescript/unbound-method -- none of them uses `this`
export const {
  basename,
  delimiter,
  dirname,
  extname,
  isAbsolute,
  join,
  normalize,
  parse,
  relative,
  resolve,
  sep,
} = path
export const toNamespacedPath = (name: string): string => name
export { path as default, path as posix }
export { unavailable as win32 } from './unavailable.ts'
