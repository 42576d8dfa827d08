/** Workspaces are the folders under this one. It has the same path for the file tools and in the machine. */
export const WORKSPACES_ROOT = '/workspace'

/** dsh's own sessions and settings. They are stored beside the workspaces, and the machine never sees them. */
export const DSH_HOME = '/dsh/home'

/** The type bits of `st_mode`: their mask, and each type. */
export const S_IFMT = 0o170000
export const S_IFIFO = 0o010000
export const S_IFDIR = 0o040000
export const S_IFREG = 0o100000
export const S_IFLNK = 0o120000
export const S_IFSOCK = 0o140000

export interface FileStat {
  /** The type and permission bits of `st_mode`. */
  mode: number
  ino: number
  nlink: number
  size: number
  mtimeNs: bigint
  /** Differs after every change to the file, however close together: dsh detects stale edits by it. */
  ctimeNs: bigint
}

export interface DirectoryEntry {
  name: string
  /** At least the type bits of `st_mode`, without following a symlink. */
  mode: number
}

/**
 * POSIX file calls by absolute path, served by storage and by the machine alike.
 * A failure is a `CodedError` with an errno name. Storage fails with `EXDEV` when a symlink or `..` leads out
 * of `WORKSPACES_ROOT` or `DSH_HOME`, whichever the path began in.
 * A change is visible to every reader at once, and durable once a later `sync` has resolved.
 */
export interface Files {
  stat(path: string): Promise<FileStat>
  lstat(path: string): Promise<FileStat>
  realpath(path: string): Promise<string>
  readdir(path: string): Promise<DirectoryEntry[]>
  /** Up to `length` bytes; fewer only at the end of the file. */
  read(path: string, offset: number, length: number): Promise<Uint8Array>
  /** Creates a missing file with `mode`. A file that exists is kept, emptied, or refused with `EEXIST`. */
  create(path: string, mode: number, existing: 'keep' | 'truncate' | 'refuse'): Promise<void>
  /** Writes into a file that exists. */
  write(path: string, offset: number | 'end', data: Uint8Array): Promise<void>
  truncate(path: string, size: number): Promise<void>
  chmod(path: string, mode: number): Promise<void>
  /** With `recursive`, makes missing parents and accepts a folder that exists. */
  mkdir(path: string, mode: number, recursive: boolean): Promise<void>
  /** Unlinks a file or a symlink; with `recursive`, also a folder and all that it holds. */
  remove(path: string, recursive: boolean): Promise<void>
  rename(from: string, to: string): Promise<void>
  link(existing: string, path: string): Promise<void>
  /** Resolves once every earlier change is durable. */
  sync(): Promise<void>
}

/** What the machine may ask of storage: `WORKSPACES_ROOT` as the root of a 9P2000.L export, and no more. */
export interface WorkspaceExport {
  /**
   * Starts a 9p connection and drops the previous one. Each message on the port, in either direction, is one
   * whole 9p message as a `Uint8Array` that owns its buffer.
   */
  mount(): Promise<MessagePort>
  /** Resolves once every change that was answered over 9p is durable. */
  sync(): Promise<void>
}

/** What the storage Worker offers the broker. Both reject, with the cause, when the store cannot be opened. */
export interface StorageWorker {
  /** A port that offers `Files`. */
  files(): Promise<MessagePort>
  /** A port that offers `WorkspaceExport`. */
  workspaceExport(): Promise<MessagePort>
}
