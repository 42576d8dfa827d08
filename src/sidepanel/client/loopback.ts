import type { Context } from '@deepseek-ai/cordis'

interface Registration {
  id: string
  factory(this: void, require: unknown): { apply(ctx: Context): void }
}

/**
 * The client saves settings only when its page's host name is a loopback one, which an extension's id is not.
 * Call this once the connection's bundle has registered, and before the client boots.
 */
export function claimLoopback(): void {
  const { pendingQueue } = Reflect.get(window, '__ModuleLoader__') as { pendingQueue: Registration[] }
  const registration = pendingQueue.find(({ id }) => id === '@deepseek-ai/dsh-client-connection')!
  const { factory } = registration
  registration.factory = (require) => {
    const plugin = factory(require)
    return {
      ...plugin,
      apply(ctx) {
        plugin.apply(ctx)
        Object.assign(ctx.get('connection', false)!, { isLoopback: true })
      },
    }
  }
}
