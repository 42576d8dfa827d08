/** How a site's model is taught to write calls: with DeepSeek's own tokens, or as JSON in a code fence. */
export type CallDialect = 'tokens' | 'fence'

/** What dsh and the prompt need to know about a site. */
export interface SiteModels {
  /** The id of its route in dsh. */
  provider: string
  name: string
  models: { id: string; name: string }[]
  /** The tokens that one conversation holds. */
  contextWindow: number
  /** The characters that one message holds. */
  messageLimit: number
  dialect: CallDialect
}
