import { fail } from './errno.ts'

/** Bytes held one to a character. Linux names need not be UTF-8, and a string can be a map's key. */
export type ByteString = string

export const NAME_MAX = 255
/** Counts the closing NUL, as Linux does. */
export const PATH_MAX = 4096

const encoder = new TextEncoder()
const decoder = new TextDecoder('utf-8', { ignoreBOM: true })
const ASCII = /^\p{ASCII}*$/u

export function fromBytes(bytes: Uint8Array): ByteString {
  return Reflect.apply(String.fromCharCode, null, bytes)
}

export function fromText(text: string): ByteString {
  return ASCII.test(text) ? text : fromBytes(encoder.encode(text))
}

/** Bytes that are not UTF-8 become U+FFFD, as they do in Node. */
export function toText(bytes: ByteString): string {
  return ASCII.test(bytes) ? bytes : decoder.decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)))
}

/** Refuses whatever cannot be the name of a directory entry. */
export function checkName(name: ByteString): void {
  if (name.length > NAME_MAX) fail('ENAMETOOLONG')
  if (name === '' || name === '.' || name === '..' || name.includes('/') || name.includes('\0')) {
    fail('EINVAL', 'not a file name')
  }
}
