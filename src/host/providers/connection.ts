import type { Context } from '@deepseek-ai/cordis'
import { API_PATH, HostConnectionService } from '@deepseek-ai/dsh-client-connection'
import { toFetchHandler } from '@deepseek-ai/dsh-host-apiproxy'

declare module '@deepseek-ai/cordis' {
  interface Context {
    /** What `dsh web` serves under `/api`. */
    clientApi: { fetch(request: Request): Promise<Response> }
  }
}

export const inject = ['apiProxy']

export function apply(ctx: Context): void {
  const connection = new HostConnectionService(ctx, [])
  ctx.provide('clientApi', connection.createSharedFetchHandler(API_PATH, toFetchHandler(ctx.apiProxy)))
}
