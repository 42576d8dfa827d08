import { openDB, type DBSchema, type IDBPDatabase } from 'idb'
import type { SiteId, SiteSettings } from '../protocol/chat.ts'

/** The format of the broker's records. IndexedDB itself refuses a database of a later version, untouched. */
const VERSION = 1

interface Schema extends DBSchema {
  sites: { key: SiteId; value: SiteSettings }
}

export type Records = IDBPDatabase<Schema>

/** What the broker keeps out of the sandbox's reach. Write with `{ durability: 'strict' }`. */
export function openRecords(): Promise<Records> {
  return openDB<Schema>('broker', VERSION, {
    upgrade(database) {
      database.createObjectStore('sites')
    },
  })
}
