import type { ChatFault, ChatFaultKind } from '../../../src/protocol/chat.ts'

/**
 * The failure code of each fault. Two are dsh's own, which its retry and its compaction act on.
 * None is `AUTH`, for which dsh's client shows "API key is invalid" in place of the message.
 */
export const FAULT_CODES = {
  site_off: 'SITE_OFF',
  logged_out: 'LOGGED_OUT',
  muted: 'MUTED',
  captcha: 'CAPTCHA',
  rate_limit: 'RATE_LIMIT',
  too_long: 'TOO_LONG',
  chat_full: 'CONTEXT_WINDOW_EXCEEDED',
  conversation_lost: 'CONVERSATION_LOST',
  content_filter: 'CONTENT_FILTER',
  cut: 'CUT',
  silence: 'SILENCE',
  page_changed: 'PAGE_CHANGED',
  tab_lost: 'TAB_LOST',
  site_error: 'SITE_ERROR',
} satisfies Record<ChatFaultKind, string>

/** The fault behind a failure in dsh's session log, if a chat site caused it. */
export function faultKindOf(failure: { code: string }): ChatFaultKind | undefined {
  return (Object.keys(FAULT_CODES) as ChatFaultKind[]).find((kind) => FAULT_CODES[kind] === failure.code)
}

const GO_ON = 'send a message to go on'
const MAX_DETAIL_LENGTH = 300

function adviceFor({ kind, until }: ChatFault, site: string): string {
  switch (kind) {
    case 'site_off':
      return `${site} is turned off. Turn it on in the side panel, then ${GO_ON}.`
    case 'logged_out':
      return `You are logged out of ${site}. Log in on its tab, then ${GO_ON}.`
    case 'muted':
      return `${site} has muted this account${until ? ` until ${localTime(until)}` : ''}. Wait until the mute ends, or choose another model.`
    case 'captcha':
      return `${site} asks for a captcha. Pass it on the site's tab, then ${GO_ON}.`
    case 'rate_limit':
      return `${site} says that messages are too frequent. Wait a few minutes, then ${GO_ON}.`
    case 'too_long':
      return `The message is longer than ${site} takes. Put long text in a file in the workspace, and name the file in a shorter message.`
    case 'chat_full':
      return `The conversation on ${site} is full. Run /compact, or ${GO_ON} in a new one.`
    case 'conversation_lost':
      return `The conversation on ${site} is gone or was changed. Leave the agent's tab alone, and ${GO_ON}.`
    case 'content_filter':
      return `${site}'s content filter withdrew the reply. Reword the request, or start a new session.`
    case 'cut':
      return `${site}'s reply was cut off, so none of it was run. Check the connection, then ${GO_ON}.`
    case 'silence':
      return `${site} stopped answering. Check its tab, then ${GO_ON}.`
    case 'page_changed':
      return `${site}'s page did not work as expected. Close any dialog on its tab, then ${GO_ON}. If this repeats, the site has changed: update the extension.`
    case 'tab_lost':
      return `The ${site} tab was closed or did not load. Check the connection, then ${GO_ON}.`
    case 'site_error':
      return `${site} reported an error. Check its tab, then ${GO_ON}.`
  }
}

/** What the user reads: what happened and what to do, then the cause as the tab gave it. */
export function describeFault(fault: ChatFault, site: string): string {
  const cause = [fault.code, fault.detail].filter(Boolean).join(': ').slice(0, MAX_DETAIL_LENGTH)
  return adviceFor(fault, site) + (cause && ` (${cause})`)
}

function localTime(epochSeconds: number): string {
  // The Swedish locale writes dates year first, which no reader can take the wrong way round.
  const day = new Date(epochSeconds * 1000).toLocaleDateString('sv')
  const time = new Date(epochSeconds * 1000).toLocaleTimeString('en-GB', {
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  })
  return `${day} ${time}`
}
