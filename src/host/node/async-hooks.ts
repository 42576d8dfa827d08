// AsyncLocalStorage, which dsh needs to know whose turn a tool call belongs to. The build lowers every `await`
// to `then`, so carrying the stores through `then` and the timers carries them through all bundled code.

type Callback = (...args: never[]) => unknown

let stores: ReadonlyMap<object, unknown> = new Map()

function runWith<Result>(next: typeof stores, call: () => Result): Result {
  const previous = stores
  stores = next
  try {
    return call()
  } finally {
    stores = previous
  }
}

/** Makes a callback run with the stores of the moment at which it was handed over. */
export function carry<Given extends Callback | null | undefined>(callback: Given): Given {
  if (typeof callback !== 'function') return callback
  const captured = stores
  return ((...args: never[]) => runWith(captured, () => callback(...args))) as Given
}

export class AsyncLocalStorage<Store> {
  run<Args extends unknown[], Result>(store: Store, call: (...args: Args) => Result, ...args: Args): Result {
    return runWith(new Map(stores).set(this, store), () => call(...args))
  }

  getStore(): Store | undefined {
    return stores.get(this) as Store | undefined
  }

  /** Frees Node's hooks there; here a store goes with the last callback that carries it. */
  disable(): void {}
}

/** Node's `Timeout`. It converts to the browser's id, so `clearTimeout` takes it as it is. */
function nodeTimer(start: (callback: Callback, ...rest: never[]) => unknown): Callback {
  return (callback: Callback, ...rest: never[]) => {
    const id = start(carry(callback), ...rest)
    const timer = { valueOf: () => id, ref: () => timer, unref: () => timer }
    return timer
  }
}

const { queueMicrotask, setInterval, setTimeout } = globalThis
Object.assign(globalThis, {
  setTimeout: nodeTimer(setTimeout),
  setInterval: nodeTimer(setInterval),
  queueMicrotask: (callback: () => void) => queueMicrotask(carry(callback)),
})

// oxlint-disable-next-line typescript/unbound-method -- it is called with the promise as `this`
const { then } = Promise.prototype
// oxlint-disable-next-line unicorn/no-thenable -- this is the promise's own `then`
Promise.prototype.then = function (this: Promise<never>, fulfilled: never, rejected: never) {
  return then.call(this, carry(fulfilled), carry(rejected))
} as typeof then
