import { resolve } from 'node:path'

/** Ends a command whose input is at fault. */
export function refuse(message: string): never {
  console.error(message)
  process.exit(2)
}

/** npm runs a script in the project's root, and names the caller's folder in INIT_CWD. */
export function callerPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '', path)
}
