import type { ReplyEvent } from '../protocol/chat.ts'

/** What a response says of the message that it answers. */
export type Receipt =
  | { state: 'unknown' }
  /** The site turned the message down, and the conversation is as it was. */
  | { state: 'refused' }
  | { state: 'accepted'; replyId: string }

/** Decodes one response, however it is split. It never throws, and gives nothing after `end`. */
export interface ReplyDecoder {
  push(text: string): ReplyEvent[]
  /** There is no more input. Gives `end`, unless `push` has. */
  finish(): ReplyEvent[]
  readonly receipt: Receipt
}

/** The page's own request for a reply. */
export interface PageRequest {
  /** The path of the conversation that it goes to. */
  path: string
  /** The reply that it follows, or null for a conversation's first message. */
  parent: string | null
  text: string
}

/** A switch on the page. `aria-pressed` holds its state. */
export interface Toggle {
  selector: string
  /** Its text, in each of the site's languages. */
  labels: string[]
}

/** The parts of a site's page that we drive or read. */
export interface PageParts {
  /** The one textarea that a message is typed into. */
  composer: string
  /** The send control, only while it is ready to send. */
  send: string
  stop: string
  /** A message of the conversation. There is at least one once its history has loaded. */
  message: string
  /** A human check. It counts only when it is visible. */
  challenge: string
  thinking: Toggle
  search: Toggle
}

export interface Site {
  name: string
  origin: string
  /** The pattern of its host permission. */
  matches: string
  paths: {
    newChat: string
    signIn: string
    conversation: RegExp
    /** Where the page asks for a reply. */
    completion: string
  }
  limits: {
    /** The longest message that the site is known to take. */
    maxChars: number
    /** Some builds of the page refuse a message longer than this, without making a request. */
    safeChars: number
  }
  parts: PageParts
  /** Reads the body of a request to `paths.completion`. Undefined when it has another shape. */
  readRequest(body: string): PageRequest | undefined
  createDecoder(): ReplyDecoder
}
