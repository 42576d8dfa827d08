import { CodedError } from '../../protocol/errors.ts'
import { WORKSPACES_ROOT, type Files, type FileStat, S_IFDIR, S_IFREG } from '../../protocol/files.ts'

interface Entry {
  stat: FileStat
  content: Uint8Array
  children: Map<string, Entry>
}

const failure = (code: string, path: string): CodedError => new CodedError(code, `${code}: ${path}`)

/** The tree above the stored folders: `/` with its mount points, and the texts that the build packaged. */
export function readOnlyFiles(texts: Record<string, string>): Files {
  const entries = new Map<string, Entry>()

  function add(path: string, text?: string): Entry {
    const content = new TextEncoder().encode(text)
    const mode = text === undefined ? S_IFDIR | 0o555 : S_IFREG | 0o444
    const stat = { mode, ino: entries.size + 1, nlink: 1, size: content.length, mtimeNs: 0n, ctimeNs: 0n }
    const entry: Entry = { stat, content, children: new Map() }
    entries.set(path, entry)
    if (path !== '/') {
      const slash = path.lastIndexOf('/')
      const parent = path.slice(0, slash) || '/'
      ;(entries.get(parent) ?? add(parent)).children.set(path.slice(slash + 1), entry)
    }
    return entry
  }

  function find(path: string): Entry {
    const entry = entries.get(path)
    if (!entry) throw failure('ENOENT', path)
    return entry
  }

  add(WORKSPACES_ROOT)
  for (const [path, text] of Object.entries(texts)) add(path, text)

  const stat = async (path: string): Promise<FileStat> => find(path).stat
  const refuse = (path: string): Promise<never> => Promise.reject(failure('EROFS', path))
  return {
    stat,
    lstat: stat,
    realpath: (path) => stat(path).then(() => path),
    readdir: async (path) =>
      [...find(path).children].map(([name, entry]) => ({ name, mode: entry.stat.mode })),
    read: async (path, offset, length) => find(path).content.slice(offset, offset + length),
    create: refuse,
    write: refuse,
    truncate: refuse,
    chmod: refuse,
    mkdir: refuse,
    remove: refuse,
    rename: refuse,
    link: refuse,
    sync: async () => {},
  }
}
