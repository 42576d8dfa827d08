interface Fragment {
  type: string
  content: string
}

interface Frame {
  p?: string
  v?: string | Fragment[] | { response?: { message_id: number; fragments: Fragment[] } }
  finish_reason?: string
  content?: string
}

/** As much of a stream as the page shows. */
export class StreamView {
  /** Set once the server has kept the message. */
  replyId?: number
  notice?: string

  #fragments: Fragment[] = []
  #path = ''
  #read = 0

  textOf(type: string): string {
    return this.#fragments.find((fragment) => fragment.type === type)?.content ?? ''
  }

  update(stream: string): void {
    const end = stream.lastIndexOf('\n') + 1
    for (const line of stream.slice(this.#read, end).split('\n')) {
      if (line.startsWith('data: ')) this.#apply(JSON.parse(line.slice('data: '.length)) as Frame)
    }
    this.#read = end
  }

  #apply({ p, v, finish_reason, content }: Frame): void {
    this.#path = p ?? this.#path
    if (finish_reason) this.notice = content
    if (typeof v === 'string') {
      if (this.#path.endsWith('/content')) this.#fragments.at(-1)!.content += v
    } else if (Array.isArray(v)) {
      if (p === 'response/fragments') this.#fragments.push(...v)
    } else if (v?.response) {
      this.replyId = v.response.message_id
      this.#fragments = v.response.fragments
    }
  }
}
