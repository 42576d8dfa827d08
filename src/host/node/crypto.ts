import { sha1 } from '@noble/hashes/legacy.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { v4 } from 'uuid'
import { Buffer } from './buffer.ts'

interface Hash {
  update(data: string | Uint8Array): Hash
  digest(encoding?: string): string | Buffer
}

export function randomBytes(size: number): Buffer {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(size)))
}

export function randomUUID(): string {
  return v4({ random: randomBytes(16) })
}

export function createHash(algorithm: 'sha1' | 'sha256'): Hash {
  const state = { sha1, sha256 }[algorithm].create()
  const hash: Hash = {
    update(data) {
      state.update(typeof data === 'string' ? new TextEncoder().encode(data) : data)
      return hash
    },
    digest(encoding) {
      const bytes = Buffer.from(state.digest())
      return encoding ? bytes.toString(encoding) : bytes
    },
  }
  return hash
}
