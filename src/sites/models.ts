import type { SiteId } from '../protocol/chat.ts'
import { deepseekModels } from './deepseek/model.ts'
import type { CallDialect, SiteModels } from './site-models.ts'

export const SITE_MODELS: Record<SiteId, SiteModels> = { deepseek: deepseekModels }

/** Every site whose replies can be parsed, which takes less than driving its page. */
export const CALL_DIALECTS = {
  deepseek: deepseekModels.dialect,
  chatglm: 'fence',
  zai: 'fence',
  kimi: 'fence',
  qwen: 'fence',
  doubao: 'fence',
} satisfies Record<string, CallDialect>
