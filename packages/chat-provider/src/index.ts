import type { Context } from '@deepseek-ai/cordis'
import type { Chat, SiteId } from '../../../src/protocol/chat.ts'
import { SITE_MODELS } from '../../../src/sites/models.ts'
import { ChatAdapter } from './adapter.ts'
import { revealHiddenFailures } from './hidden-failures.ts'

declare module '@deepseek-ai/cordis' {
  interface Context {
    chat: Chat
  }
}

export const name = 'chat-provider'
export const inject = ['llm', 'chat']

/** Offers each chat site to dsh as a model provider. */
export function apply(ctx: Context): void {
  for (const site of Object.keys(SITE_MODELS) as SiteId[]) {
    ctx.llm.registerAdapter([SITE_MODELS[site].provider], new ChatAdapter(ctx.chat, site))
  }
  revealHiddenFailures(
    ctx,
    Object.values(SITE_MODELS).map((site) => site.provider),
  )
}
