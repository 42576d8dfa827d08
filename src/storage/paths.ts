import { DSH_HOME, WORKSPACES_ROOT } from '../protocol/files.ts'
import { fail } from './errno.ts'
import { type ByteString, fromText, PATH_MAX } from './names.ts'
import { type Directory, type Inode, Symlink } from './store/inode.ts'
import { asDirectory, lookup, type Volume } from './volume.ts'

const MAX_SYMLINKS = 40

/** Where a path leads. Every directory on the way exists; the last name need not. */
export interface Place {
  root: Directory
  directory: Directory
  /** Missing for a root, and for a path that ends in `.` or `..`: neither is a directory entry. */
  name?: ByteString
  inode?: Inode
  /** The path ended in a slash. */
  wantsDirectory: boolean
  /** The names from `/` down, with no symlink among them but perhaps the last. */
  trail: ByteString[]
}

/** Whether to follow a symlink in the last place, given whether a slash comes after it. */
type Follow = (hasSlash: boolean) => boolean
export const ALWAYS: Follow = () => true
export const NEVER: Follow = () => false

const namesOf = (path: ByteString): ByteString[] => path.split('/').filter(Boolean)

/** The names that follow `root` in an absolute path, if it begins there. */
function namesBelow(root: string, path: ByteString): ByteString[] | undefined {
  const names = namesOf(path)
  let next = 0
  for (const expected of namesOf(root)) {
    while (names[next] === '.') next++
    if (names[next++] !== expected) return undefined
  }
  return names.slice(next)
}

/**
 * Resolves a path as Linux does, within the root that it begins in.
 * `makeParent` is asked for each missing directory that the path itself names.
 */
export function resolve(
  volume: Volume,
  text: string,
  follow: Follow,
  makeParent?: (directory: Directory, name: ByteString) => Inode,
): Place {
  const path = text.length < PATH_MAX ? fromText(text) : text
  if (path.length >= PATH_MAX) fail('ENAMETOOLONG')
  const inHome = namesBelow(DSH_HOME, path) !== undefined
  const [rootPath, root] = inHome ? [DSH_HOME, volume.home] : [WORKSPACES_ROOT, volume.workspaces]
  const leave = (): never => fail('EXDEV', `the path leads outside ${rootPath}`)
  // A stack, with the next name last. The bottom `ownNames` of it come from the path and not from a symlink.
  const rest = (namesBelow(rootPath, path) ?? leave()).reverse()
  let ownNames = rest.length
  let trail = namesOf(rootPath)
  let directory = root
  let wantsDirectory = path.endsWith('/')
  let symlinks = 0

  for (let name; (name = rest.pop()) !== undefined;) {
    const isLast = rest.length === 0
    const isOwn = rest.length < ownNames
    if (isOwn) ownNames--
    if (name === '.') continue
    if (name === '..') {
      if (directory === root) leave()
      directory = directory.parent
      trail.pop()
      continue
    }
    const inode: Inode | undefined =
      lookup(directory, name) ?? (isOwn && !isLast ? makeParent?.(directory, name) : undefined)
    if (inode instanceof Symlink && (!isLast || follow(wantsDirectory))) {
      if (++symlinks > MAX_SYMLINKS) fail('ELOOP')
      const { target } = inode
      const isAbsolute = target.startsWith('/')
      rest.push(...(isAbsolute ? (namesBelow(rootPath, target) ?? leave()) : namesOf(target)).reverse())
      if (isAbsolute) [directory, trail] = [root, namesOf(rootPath)]
      wantsDirectory ||= isLast && target.endsWith('/')
      continue
    }
    trail.push(name)
    if (isLast) return { root, directory, name, inode, wantsDirectory, trail }
    directory = asDirectory(inode ?? fail('ENOENT'))
  }
  return { root, directory, inode: directory, wantsDirectory, trail }
}

/** The inode at a place that must exist. */
export function inodeAt({ inode, wantsDirectory }: Place): Inode {
  if (!inode) fail('ENOENT')
  return wantsDirectory ? asDirectory(inode) : inode
}
