import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import type { ScriptedReply, Send } from '../script.ts'
import { bundlePage, serveAs, type Served } from '../serve.ts'
import { Backend, type ApiBody } from './backend.ts'
import type { Quirks } from './page/quirks.ts'

export { Hold, type Fault, type Reply, type ScriptedReply, type Send } from '../script.ts'

export interface DeepSeekStandIn extends Served {
  /** Every request for a reply, refused or not. */
  sends: Send[]
  /** Adds to the replies. Each send takes the next one. */
  script(...replies: ScriptedReply[]): void
  /** How the page behaves from its next load. */
  quirks: Quirks
  /** The `logged_out` fault signs the account out too. The button on `/sign_in` signs it in. */
  setSignedIn(signedIn: boolean): void
  /** The address of a conversation, such as `c1`. */
  urlOf(conversation: string): string
  deleteConversation(conversation: string): void
}

const HOST = 'chat.deepseek.com'
const API = '/api/v0/'

const STYLE = `
  body { font: 15px system-ui; max-width: 48em; margin: 2em auto; padding: 0 1em }
  .ds-message { white-space: pre-wrap; overflow: auto; max-height: 14em; margin: 1em 0; padding: 0.6em; background: #f3f4f6 }
  textarea { width: 100%; height: 5em }
  [role=button] { display: inline-block; margin: 0.3em; padding: 0.4em; border: 1px solid #999; cursor: pointer }
  [aria-pressed=true] { background: #dbe4ff }
  [aria-disabled=true] { opacity: 0.4 }`

function pageHtml(quirks: Quirks): string {
  return `<!doctype html><meta charset="utf-8"><title>Stand-in for DeepSeek</title><style>${STYLE}</style>
<div id="root"></div><script id="quirks" type="application/json">${JSON.stringify(quirks)}</script>
<script src="/main.js"></script>`
}

/** A stand-in for DeepSeek's chat site, after public descriptions of its page and captures of its stream. */
export async function startDeepSeek(replies: ScriptedReply[] = []): Promise<DeepSeekStandIn> {
  const backend = new Backend()
  const quirks: Quirks = {}
  const script = await bundlePage(join(import.meta.dirname, 'page/main.tsx'))
  backend.replies.push(...replies)

  const served = await serveAs(HOST, async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, `https://${HOST}`)
    const serve = (type: string, body: string): void =>
      void response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body)

    if (pathname.startsWith(API)) {
      const body =
        request.method === 'POST' ? JSON.parse(await text(request)) : Object.fromEntries(searchParams)
      await backend.handle(pathname.slice(API.length), body as ApiBody, response)
    } else if (pathname === '/main.js') serve('text/javascript', script)
    else if (pathname === '/waf/captcha') serve('text/html', '<p>Pick every picture that shows a hat.</p>')
    else if (backend.signedIn || pathname === '/sign_in') serve('text/html', pageHtml(quirks))
    else response.writeHead(302, { location: '/sign_in' }).end()
  })

  return {
    ...served,
    sends: backend.sends,
    quirks,
    script: (...more) => void backend.replies.push(...more),
    setSignedIn: (signedIn) => void (backend.signedIn = signedIn),
    urlOf: (conversation) => `https://${HOST}${backend.pathOf(conversation)}`,
    deleteConversation: (conversation) => backend.deleteConversation(conversation),
  }
}
