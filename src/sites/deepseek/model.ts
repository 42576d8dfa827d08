import type { SiteModels } from '../site-models.ts'

export const deepseekModels: SiteModels = {
  provider: 'deepseek-tab',
  name: 'DeepSeek',
  models: [{ id: 'deepseek-chat', name: 'DeepSeek Chat' }],
  // The history budget in the site's own settings. It refuses a send at 960,000.
  contextWindow: 890_880,
  // Under 163,840, the lower of the two limits that the page has been reported to enforce.
  messageLimit: 160_000,
  dialect: 'tokens',
}
