import { asId, parseObject } from '../json.ts'
import type { PageRequest, Site } from '../site.ts'
import { DeepSeekDecoder } from './decoder.ts'
import { parts } from './selectors.ts'

function readRequest(body: string): PageRequest | undefined {
  const { chat_session_id: session, parent_message_id: parent, prompt } = parseObject(body) ?? {}
  if (typeof session !== 'string' || typeof prompt !== 'string') return undefined
  return { path: `/a/chat/s/${session}`, parent: asId(parent) ?? null, text: prompt }
}

export const deepseek: Site = {
  name: 'DeepSeek',
  origin: 'https://chat.deepseek.com',
  matches: 'https://chat.deepseek.com/*',
  paths: {
    newChat: '/',
    signIn: '/sign_in',
    conversation: /^\/a\/chat\/s\/[\w-]{1,64}$/,
    completion: '/api/v0/chat/completion',
  },
  limits: { maxChars: 2_621_440, safeChars: 163_840 },
  parts,
  readRequest,
  createDecoder: () => new DeepSeekDecoder(),
}
