/** What the build derives from the installed dsh packages: see scripts/build/host.ts. */
declare module 'virtual:dsh-tables' {
  import type { Context } from '@deepseek-ai/cordis'

  /** The text of each file under `PACKAGE_ROOT`, by path. */
  export const packageFiles: Record<string, string>
  /** The module of each row that can be enabled, by the row's name. */
  export const modules: Record<string, () => Promise<unknown>>
  export const typertModules: (() => Promise<{ TYPERT: Parameters<Context['typert']['register']>[0] }>)[]
}

/** The version of the installed dsh. */
declare const DSH_VERSION: string
