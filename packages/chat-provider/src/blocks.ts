import { CallId, type StreamChunk } from '@deepseek-ai/dsh-llm'
import { bytesToHex, randomBytes } from '@noble/hashes/utils.js'

type Kind = 'reasoning' | 'text'

/** Writes one step's content in dsh's stream grammar. */
export class Blocks {
  readonly #open = new Map<Kind, { index: number; text: string }>()
  #count = 0;

  *append(kind: Kind, text: string): Generator<StreamChunk> {
    if (text === '') return
    let block = this.#open.get(kind)
    if (!block) {
      block = { index: this.#count++, text: '' }
      this.#open.set(kind, block)
      yield { type: 'block-start', index: block.index, blockType: kind }
    }
    block.text += text
    yield { type: `${kind}-delta`, index: block.index, text }
  }

  /** Makes the open block read `text`. If that is no continuation, the block is ended empty, which withdraws it. */
  *set(kind: Kind, text: string): Generator<StreamChunk> {
    const block = this.#open.get(kind)
    if (block && !text.startsWith(block.text)) {
      block.text = ''
      yield* this.close(kind)
    }
    yield* this.append(kind, text.slice(block?.text.length))
  }

  *close(kind: Kind): Generator<StreamChunk> {
    const block = this.#open.get(kind)
    this.#open.delete(kind)
    if (block) yield { type: 'block-end', index: block.index, block: { type: kind, text: block.text } }
  }

  *call(name: string, json: string): Generator<StreamChunk> {
    const index = this.#count++
    const id = CallId(`call_${bytesToHex(randomBytes(12))}`)
    yield { type: 'block-start', index, blockType: 'tool-call' }
    yield { type: 'tool-call-delta', index, id, name, argumentsDelta: json }
    yield { type: 'block-end', index, block: { type: 'tool-call', id, name, arguments: json } }
  }
}
