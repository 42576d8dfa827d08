import { holdForLife } from '../protocol/locks.ts'
import { FILE_NAMES, type Medium } from './store/medium.ts'

const FOLDER = 'volume'
const LOCK = 'storage-volume'
const RETRY_MS = 20
const RETRIES = 500

/** The browser frees a dead Worker's lock and its handles separately, and the lock can come first. */
async function openWhenFree(file: FileSystemFileHandle): Promise<FileSystemSyncAccessHandle> {
  for (let retries = RETRIES; ; retries--) {
    try {
      return await file.createSyncAccessHandle()
    } catch (error) {
      if (retries === 0 || !(error instanceof DOMException) || error.name !== 'NoModificationAllowedError')
        throw error
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
    }
  }
}

export async function openOpfs(): Promise<Medium> {
  await holdForLife(LOCK)
  const root = await navigator.storage.getDirectory()
  const folder = await root.getDirectoryHandle(FOLDER, { create: true })
  const handles = FILE_NAMES.map(async (name) => [
    name,
    await openWhenFree(await folder.getFileHandle(name, { create: true })),
  ])
  return Object.fromEntries(await Promise.all(handles))
}
