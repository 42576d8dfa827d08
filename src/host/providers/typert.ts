import type { Context } from '@deepseek-ai/cordis'
import type {} from '@deepseek-ai/dsh-typert-registry'
import { typertModules } from 'virtual:dsh-tables'

export const inject = ['typert']

export const apply = async (ctx: Context): Promise<void> => {
  for (const load of typertModules) ctx.typert.register((await load()).TYPERT)
}
