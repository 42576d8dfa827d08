import { AsyncLocalStorage } from './async-hooks.ts'

export { dequal as isDeepStrictEqual } from 'dequal'
export { inspect } from 'node-inspect-extracted'
export { unavailable as parseEnv } from './unavailable.ts'

/** Set while text is decoded in order to be written back. */
export const keepByteOrderMark = new AsyncLocalStorage<boolean>()

export class TextDecoder extends globalThis.TextDecoder {
  constructor(label?: string, options?: TextDecoderOptions) {
    super(label, { ignoreBOM: keepByteOrderMark.getStore(), ...options })
  }
}

export const isPromise = (value: unknown): boolean => value instanceof Promise

export function promisify(call: (...args: unknown[]) => void): (...args: unknown[]) => Promise<unknown> {
  return (...args) =>
    new Promise((resolve, reject) => {
      call(...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value)))
    })
}
