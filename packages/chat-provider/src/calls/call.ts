export interface Call {
  name: string
  arguments: Record<string, unknown>
}

export type CallErrorKind =
  | 'truncated'
  | 'ambiguous'
  | 'malformed'
  | 'missing_name'
  | 'missing_argument'
  | 'unknown_tool'
  | 'call_in_thinking'
  | 'empty_reply'

/** Why nothing in a reply may run. The message is a clause that both the model and the user read. */
export class CallError extends Error {
  readonly kind: CallErrorKind

  constructor(kind: CallErrorKind, message: string) {
    super(message)
    this.kind = kind
  }
}

export const truncated = () => new CallError('truncated', 'the reply ended in the middle of a call')
export const missingName = () => new CallError('missing_name', 'a call does not name its tool')

/** A name that the model wrote, made safe and short enough for an error message. */
export const quoted = (name: string) => JSON.stringify(name.slice(0, 80))

/** Adds a member. A repeat is an error unless it says the same, since either value could be the one meant. */
export function setOnce(members: Map<string, unknown>, key: string, value: unknown): void {
  if (members.has(key) && members.get(key) !== value) {
    throw new CallError('ambiguous', `a call gives two values for ${quoted(key)}`)
  }
  members.set(key, value)
}
