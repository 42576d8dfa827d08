import { z } from 'zod'
import { CodedError, codeOf, messageOf } from '../protocol/errors.ts'
import { type Files, type FileStat, S_IFDIR, S_IFREG } from '../protocol/files.ts'
import { fail } from './errno.ts'
import { type ByteString, PATH_MAX, toText } from './names.ts'
import { ALWAYS, inodeAt, NEVER, type Place, resolve } from './paths.ts'
import { Directory, type Inode, PERMISSIONS, RegularFile } from './store/inode.ts'
import { asDirectory, type Volume } from './volume.ts'

/** The most that one call reads or writes. */
const MAX_TRANSFER = 2 ** 30

const Path = z
  .string()
  .refine((path) => path.startsWith('/') && !path.includes('\0'), 'expected an absolute path without NUL')
const Count = z.int().nonnegative()
const Mode = z.uint32().transform((mode) => mode & PERMISSIONS)
const Flag = z.boolean()

/** Checks a call's arguments, which come from a sandbox, and names the call in its errors as Node does. */
function method<const Schemas extends [z.ZodType, ...z.ZodType[]], Result>(
  name: string,
  schemas: Schemas,
  run: (...values: z.output<z.ZodTuple<Schemas, null>>) => Result,
): (...values: unknown[]) => Promise<Result> {
  const schema = z.tuple(schemas)
  return async (...values) => {
    const { data, error } = schema.safeParse(values)
    if (error) {
      const { path, message } = error.issues[0]!
      fail('EINVAL', `${name}, argument ${Number(path[0] ?? schemas.length) + 1}: ${message}`)
    }
    try {
      return run(...data)
    } catch (failure) {
      const subject = String(values[0]).slice(0, PATH_MAX)
      throw new CodedError(codeOf(failure) ?? 'EIO', `${messageOf(failure)}, ${name} '${subject}'`)
    }
  }
}

function statOf({ mode, ino, nlink, size, mtimeNs, ctimeNs }: Inode): FileStat {
  return { mode, ino, nlink, size, mtimeNs, ctimeNs }
}

const entryName = ({ name }: Place): ByteString => name ?? fail('EBUSY')

function checkSameRoot(from: Place, to: Place): void {
  if (from.root !== to.root) fail('EXDEV')
}

function checkTransfer(length: number): void {
  if (length > MAX_TRANSFER) fail('EFBIG', 'one call reads or writes at most 1 GiB')
}

/** Keeps its own stack: the guest can nest directories to any depth. */
function empty(volume: Volume, top: Directory): void {
  const stack = [{ directory: top, entries: top.entries.all(), name: '' }]
  for (let level; (level = stack.at(-1));) {
    const entry = level.entries.next().value
    if (!entry) {
      stack.pop()
      if (stack.length > 0) volume.unlink(level.directory.parent, level.name, 'directory')
    } else if (entry.target instanceof Directory) {
      stack.push({ directory: entry.target, entries: entry.target.entries.all(), name: entry.name })
    } else {
      volume.unlink(level.directory, entry.name, 'other')
    }
  }
}

export function filesOf(volume: Volume, sync: () => Promise<void>): Files {
  const followed = (path: string): Inode => inodeAt(resolve(volume, path, ALWAYS))
  const unfollowed = (path: string): Place => resolve(volume, path, (hasSlash) => hasSlash)

  return {
    stat: method('stat', [Path], (path) => statOf(followed(path))),
    lstat: method('lstat', [Path], (path) => statOf(inodeAt(unfollowed(path)))),
    realpath: method('realpath', [Path], (path) => {
      const place = resolve(volume, path, ALWAYS)
      inodeAt(place)
      return toText(`/${place.trail.join('/')}`)
    }),
    readdir: method('readdir', [Path], (path) =>
      Array.from(asDirectory(followed(path)).entries.all(), ({ name, target }) => ({
        name: toText(name),
        mode: target.mode,
      })),
    ),
    read: method('read', [Path, Count, Count], (path, offset, length) => {
      const inode = followed(path)
      const count = volume.available(inode, offset, length)
      checkTransfer(count)
      const bytes = new Uint8Array(count)
      volume.read(inode, offset, bytes)
      return bytes
    }),
    create: method('create', [Path, Mode, z.enum(['keep', 'truncate', 'refuse'])], (path, mode, existing) => {
      const place = resolve(volume, path, (hasSlash) => existing !== 'refuse' && !hasSlash)
      if (place.wantsDirectory && place.name) fail('EISDIR')
      if (!place.inode) volume.make(place.directory, entryName(place), S_IFREG | mode)
      else if (existing === 'refuse') fail('EEXIST')
      else if (place.inode instanceof Directory) fail('EISDIR')
      else if (existing === 'truncate') volume.setAttributes(place.inode, { size: 0 })
    }),
    write: method(
      'write',
      [Path, Count.or(z.literal('end')), z.instanceof(Uint8Array)],
      (path, offset, data) => {
        checkTransfer(data.length)
        const inode = followed(path)
        volume.write(inode, offset === 'end' ? inode.size : offset, data)
      },
    ),
    truncate: method('truncate', [Path, Count], (path, size) =>
      volume.setAttributes(followed(path), { size }),
    ),
    chmod: method('chmod', [Path, Mode], (path, permissions) =>
      volume.setAttributes(followed(path), { permissions }),
    ),
    mkdir: method('mkdir', [Path, Mode, Flag], (path, mode, recursive) => {
      const make = (directory: Directory, name: ByteString): Inode =>
        volume.make(directory, name, S_IFDIR | mode)
      const place = resolve(volume, path, NEVER, recursive ? make : undefined)
      if (!place.inode) make(place.directory, entryName(place))
      else if (!recursive || !(followed(path) instanceof Directory)) fail('EEXIST')
    }),
    remove: method('remove', [Path, Flag], (path, recursive) => {
      const place = resolve(volume, path, NEVER)
      const inode = inodeAt(place)
      if (inode instanceof Directory && !recursive) fail('EISDIR')
      const name = entryName(place)
      if (inode instanceof Directory) empty(volume, inode)
      volume.unlink(place.directory, name, inode instanceof Directory ? 'directory' : 'other')
    }),
    rename: method('rename', [Path, Path], (fromPath, toPath) => {
      const from = resolve(volume, fromPath, NEVER)
      const to = resolve(volume, toPath, NEVER)
      checkSameRoot(from, to)
      const [name, newName] = [entryName(from), entryName(to)]
      inodeAt({ ...from, wantsDirectory: from.wantsDirectory || to.wantsDirectory })
      volume.rename(from.directory, name, to.directory, newName)
      if (to.inode instanceof RegularFile && to.inode.names === 0 && from.inode instanceof RegularFile) {
        to.inode.replacedBy = from.inode
      }
    }),
    link: method('link', [Path, Path], (existing, path) => {
      const from = unfollowed(existing)
      const inode = inodeAt(from)
      const to = resolve(volume, path, NEVER)
      if (to.inode) fail('EEXIST')
      if (to.wantsDirectory) fail('ENOENT')
      checkSameRoot(from, to)
      volume.link(inode, to.directory, entryName(to))
    }),
    sync,
  }
}
