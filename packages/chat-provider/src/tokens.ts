import type { TokenUsage } from '@deepseek-ai/dsh-llm'

/** Tokens for each character. They err on the high side, so that dsh compacts before a chat is full. */
const RATES = { prose: 0.3, otherAscii: 0.7, beyondAscii: 0.75 }
const MARGIN = 1.1

export function estimateTokens(text: string): number {
  let tokens = 0
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index)
    const isProse = code === 0x20 || (code >= 0x41 && code <= 0x5a) || (code >= 0x61 && code <= 0x7a)
    tokens += isProse ? RATES.prose : code < 0x80 ? RATES.otherAscii : RATES.beyondAscii
  }
  return Math.ceil(tokens * MARGIN)
}

/** dsh takes input plus output as the size of the context, so they add up to the conversation's total. */
export function usageOf(conversationTokens: number, replyTokens: number): TokenUsage {
  const outputTokens = Math.min(replyTokens, conversationTokens)
  return { inputTokens: conversationTokens - outputTokens, outputTokens }
}
