// node:vm as a scope, which is all that dsh relies on it for. The Worker and the sandbox are the boundary, and
// `timeout` has no effect.

/* oxlint-disable typescript/no-implied-eval -- evaluating code is this module's job */
const evaluate = new Function('with (arguments[0]) return eval(arguments[1])')

export const createContext = (context: object): object => context

export function runInContext(code: string, context: object): unknown {
  return evaluate(Object.create(context, { globalThis: { value: context } }), code)
}

export class Script {
  private readonly code: string

  /** Throws a SyntaxError for code that does not parse. */
  constructor(code: string) {
    new Function(code)
    this.code = code
  }

  runInContext(context: object): unknown {
    return runInContext(this.code, context)
  }
}
