import type { ClientServices } from '../../protocol/panel.ts'

/** An opaque origin has no `localStorage`. This one starts from the panel's copy, and writes through to it. */
export async function provideLocalStorage(panel: ClientServices): Promise<void> {
  const items = new Map(Object.entries(await panel.storedItems()))
  const storage: Storage = {
    get length() {
      return items.size
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem(key, value) {
      items.set(key, value)
      void panel.storeItem(key, value)
    },
    removeItem(key) {
      items.delete(key)
      void panel.storeItem(key, null)
    },
    clear() {
      for (const key of items.keys()) storage.removeItem(key)
    },
  }
  Object.defineProperty(window, 'localStorage', { value: storage })
}
