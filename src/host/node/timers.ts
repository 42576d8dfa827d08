// node:timers/promises and node:perf_hooks.
export const { performance, scheduler } = globalThis

export function setTimeout(ms: number): Promise<void> {
  return new Promise((resolve) => globalThis.setTimeout(resolve, ms))
}
