import { CodedError, codeOf } from '../protocol/errors.ts'

/** Linux's number and wording for each failure that storage reports. */
export const ERRNO = {
  EPERM: [1, 'operation not permitted'],
  ENOENT: [2, 'no such file or directory'],
  EIO: [5, 'i/o error'],
  EBADF: [9, 'bad file descriptor'],
  EBUSY: [16, 'resource busy or locked'],
  EEXIST: [17, 'file already exists'],
  EXDEV: [18, 'cross-device link not permitted'],
  ENOTDIR: [20, 'not a directory'],
  EISDIR: [21, 'illegal operation on a directory'],
  EINVAL: [22, 'invalid argument'],
  EMFILE: [24, 'too many open files'],
  EFBIG: [27, 'file too large'],
  ENOSPC: [28, 'no space left on device'],
  ENAMETOOLONG: [36, 'name too long'],
  ENOTEMPTY: [39, 'directory not empty'],
  ELOOP: [40, 'too many symbolic links encountered'],
  EPROTO: [71, 'protocol error'],
  EOPNOTSUPP: [95, 'operation not supported'],
} as const

export type Errno = keyof typeof ERRNO

export function fail(code: Errno, cause: string = ERRNO[code][1]): never {
  throw new CodedError(code, `${code}: ${cause}`)
}

/** Runs a step that may be left for later when the disk is full, and tells whether it finished. */
export function unlessFull(step: () => void): boolean {
  try {
    step()
    return true
  } catch (error) {
    if (codeOf(error) !== 'ENOSPC') throw error
    return false
  }
}
