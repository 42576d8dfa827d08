import type { ChatFault } from '../../protocol/chat.ts'
import type { Site } from '../../sites/site.ts'
import type { PageEvent } from './page-link.ts'

/** What the page shows that only the user can get past. */
export function obstacleIn(site: Site, event: PageEvent): ChatFault | undefined {
  if (event.type !== 'view') return undefined
  if (event.path === site.paths.signIn) return { kind: 'logged_out' }
  return event.hasChallenge ? { kind: 'captcha' } : undefined
}
