import type { ChatFault, ChatFaultKind } from '../../protocol/chat.ts'
import { asId, asNotice, isObject, type JsonObject } from '../json.ts'

/** By `finish_reason`, in lower case. The text beside it is localised, so it decides nothing. */
const REASONS = new Map<string, ChatFaultKind>([
  ['rate_limit_reached', 'rate_limit'], // "Messages too frequent. Try again later."
  ['rate_limited', 'rate_limit'],
  ['input_exceeds_limit', 'too_long'],
  ['context_length_exceeded', 'chat_full'], // "Length limit reached. Please start a new chat."
  ['max_message_count_reached', 'chat_full'],
])

/** No token, and a bad token. */
const LOGGED_OUT_CODES = ['40002', '40003']
const MUTED_CODE = '5'

/** The fault in a stream's `hint` or `toast` event of type `error`. */
export function hintFault(hint: JsonObject): ChatFault {
  const code = asId(hint.finish_reason)
  return {
    kind: REASONS.get(code?.toLowerCase() ?? '') ?? 'site_error',
    code,
    detail: asNotice(hint.content),
  }
}

/** The fault in a JSON body, which the site sends under HTTP 200 in place of a stream. */
export function refusalFault(body: JsonObject): ChatFault {
  const data = isObject(body.data) ? body.data : {}
  const detail = asNotice(data.biz_msg) ?? asNotice(body.msg)
  const code = [body.code, data.biz_code].map(asId).find((id) => id && id !== '0')
  if (asId(data.biz_code) === MUTED_CODE) {
    const until = Number(isObject(data.biz_data) && asId(data.biz_data.mute_until))
    return { kind: 'muted', until: until > 0 && until < Infinity ? until : undefined, detail }
  }
  if (code && LOGGED_OUT_CODES.includes(code)) return { kind: 'logged_out', code, detail }
  return { kind: REASONS.get(detail?.toLowerCase() ?? '') ?? 'site_error', code, detail }
}
