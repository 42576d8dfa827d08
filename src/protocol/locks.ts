// A MessagePort does not tell when its other end has gone. A Web Lock does: the browser frees it with its page.

/** Takes a lock until this page or Worker ends, and resolves once it is held. */
export function holdForLife(name: string): Promise<void> {
  return new Promise((held, failed) => {
    navigator.locks.request(name, () => new Promise<never>(() => held())).catch(failed)
  })
}

/** Resolves when the holder of a lock has gone. */
export function whenReleased(name: string): Promise<void> {
  return navigator.locks.request(name, { mode: 'shared' }, () => {})
}
