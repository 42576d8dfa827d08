import { resolve } from 'node:path'

/** Ends a command that cannot do what it was asked, with the cause and no stack. */
export function refuse(message: string): never {
  console.error(message)
  process.exit(2)
}

/** npm runs a script in the project's root, and names the caller's folder in INIT_CWD. */
export function callerPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '', path)
}
