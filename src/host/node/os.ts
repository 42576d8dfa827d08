import { WORKSPACES_ROOT } from '../../protocol/files.ts'

/** Where dsh's folder picker opens. */
export const homedir = (): string => WORKSPACES_ROOT
export const tmpdir = (): string => '/tmp'
export const release = (): string => 'browser'
export const availableParallelism = (): number => navigator.hardwareConcurrency
