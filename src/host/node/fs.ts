import { CodedError } from '../../protocol/errors.ts'

export { constants, createReadStream } from './file-handle.ts'
export {
  unavailable as mkdtempSync,
  unavailable as readlinkSync,
  unavailable as symlinkSync,
  unavailable as unlinkSync,
  unavailable as unwatchFile,
  unavailable as watchFile,
} from './unavailable.ts'

/**
 * Files live in another Worker, so no synchronous call can see one. dsh's rows make these calls only to probe,
 * and carry on as they do for a path that is missing.
 */
function missing(path: string): never {
  throw new CodedError('ENOENT', `ENOENT: ${path} cannot be reached synchronously`)
}

export const existsSync = (): boolean => false
export const realpathSync = Object.assign((path: string) => missing(path), { native: missing })
export {
  missing as accessSync,
  missing as lstatSync,
  missing as mkdirSync,
  missing as readdirSync,
  missing as readFileSync,
  missing as statSync,
  missing as writeFileSync,
}
