import type { Chat, ReplyEvent } from '../protocol/chat.ts'
import { SITE_IDS } from '../sites/index.ts'
import type { SiteGrants } from './site-grants.ts'

/** A `Chat` that asks the user before a send to a site that is off. `chat` itself refuses if it stays off. */
export function askingChat(chat: Chat, grants: SiteGrants): Chat {
  return {
    lastSend: (site, thread) => chat.lastSend(site, thread),
    async send(request) {
      if (!SITE_IDS.includes(request.site) || (await grants.settings(request.site)).enabled)
        return chat.send(request)

      const cancelled = new AbortController()
      const { readable, writable } = new TransformStream<ReplyEvent, ReplyEvent>()
      const writer = writable.getWriter()
      writer.closed.catch(() => cancelled.abort())
      grants
        .ask(request.site, cancelled.signal)
        .then(async () => {
          cancelled.signal.throwIfAborted()
          const reply = await chat.send(request)
          writer.releaseLock()
          await reply.pipeTo(writable)
        })
        .catch((error: unknown) => writer.abort(error).catch(() => {}))
      return readable
    },
  }
}
