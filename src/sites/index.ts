import type { SiteId } from '../protocol/chat.ts'
import { deepseek } from './deepseek/index.ts'
import type { Site } from './site.ts'

export const SITES: Record<SiteId, Site> = { deepseek }

export const SITE_IDS = Object.keys(SITES) as [SiteId, ...SiteId[]]
