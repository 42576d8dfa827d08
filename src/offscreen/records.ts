import { openDB, type DBSchema, type IDBPDatabase, type StoreNames } from 'idb'
import type { JournalEntry, SiteId, SiteSettings } from '../protocol/chat.ts'

/** The format of the broker's records. IndexedDB itself refuses a database of a later version, untouched. */
const VERSION = 1

export interface JournalRecord extends JournalEntry {
  /** Where the thread's conversation is, and the last reply seen there. Absent until the site has kept a message. */
  conversation?: { path: string; lastReply: string }
}

interface Schema extends DBSchema {
  sites: { key: SiteId; value: SiteSettings }
  journal: { key: [site: SiteId, thread: string]; value: JournalRecord }
  /** When a site's mute ends, in epoch seconds. */
  mutes: { key: SiteId; value: number }
}

export type Records = IDBPDatabase<Schema>

/** What the broker keeps out of the sandbox's reach. */
export function openRecords(): Promise<Records> {
  return openDB<Schema>('broker', VERSION, {
    upgrade(database) {
      database.createObjectStore('sites')
      database.createObjectStore('journal')
      database.createObjectStore('mutes')
    },
  }).catch((cause: unknown) => {
    if (!(cause instanceof DOMException && cause.name === 'VersionError')) throw cause
    throw new Error('Its settings were stored by a later version, and are untouched. Update the extension.', {
      cause,
    })
  })
}

/** Stores a record, or removes it when `value` is undefined, and by default resolves only once that is on disk. */
export async function save<Name extends StoreNames<Schema>>(
  records: Records,
  name: Name,
  key: Schema[Name]['key'],
  value: Schema[Name]['value'] | undefined,
  durability: IDBTransactionDurability = 'strict',
): Promise<void> {
  const { store, done } = records.transaction(name, 'readwrite', { durability })
  await Promise.all([value === undefined ? store.delete(key) : store.put(value, key), done])
}
