import { crc32 } from 'node:zlib'
import { describe, expect, test, vi } from 'vitest'
import { T } from '../ninep/protocol.ts'
import { MemoryDisk } from '../testing/memory.ts'
import { bytes, describeTree, EAGER, outcome, pattern, rig } from '../testing/rig.ts'
import { compact } from './compact.ts'
import { FILE_NAMES } from './medium.ts'

const MIB = 2 ** 20
const contentsOf = (disk: MemoryDisk) => FILE_NAMES.map((name) => crc32(disk.medium[name].visible.bytes))

async function put({ files }: ReturnType<typeof rig>, name: string, data: Uint8Array) {
  await files.create(`/workspace/${name}`, 0o644, 'truncate')
  await files.write(`/workspace/${name}`, 0, data)
}

/** A journal written from docs/storage.md, with none of the store's code. */
function journalOf(version: number, records: unknown[]) {
  const salt = 7
  const payload = Buffer.from(JSON.stringify(records))
  const journal = Buffer.concat([Buffer.alloc(72), payload])
  journal.write('DSHVOLUM')
  for (const [index, value] of [version, 1, salt, journal.length].entries()) {
    journal.writeUInt32LE(value, 8 + 4 * index)
  }
  journal.writeUInt32LE(crc32(journal.subarray(0, 28)), 28)
  journal.writeUInt32LE(payload.length, 68)
  journal.writeUInt32LE(crc32(journal.subarray(68), salt), 64)
  return journal
}

describe('the format', () => {
  test('format 1 opens', async () => {
    const disk = new MemoryDisk()
    const records = [
      ['inode', 1, 0o40755, 0, '1', '1'],
      ['inode', 2, 0o40755, 0, '1', '1'],
      ['inode', 3, 0o100640, 4098, '1700000000000000001', '2'],
      ['blocks', 3, 1, 0, 1],
      ['inode', 4, 0o120777, 2, '1', '1'],
      ['target', 4, '\xc3\xa9'],
      ['link', 1, '\xc3\xa9', 3],
      ['link', 1, 'gone', 3],
      ['link', 1, 'link', 4],
      ['unlink', 1, 'gone'],
      ['next', 9],
    ]
    disk.medium['journal-1'].write(journalOf(1, records), { at: 0 })
    disk.medium.blocks.write(pattern(4096, 0), { at: 0 })
    const { files } = rig(disk)
    expect(await files.read('/workspace/link', 4095, 9)).toEqual(Uint8Array.of(0, 1, 2))
    expect(await files.stat('/workspace/é')).toMatchObject({
      ino: 3,
      nlink: 1,
      mtimeNs: 1700000000000000001n,
    })
    await files.create('/dsh/home/new', 0o600, 'refuse')
    expect(await files.stat('/dsh/home/new')).toMatchObject({ ino: 9 })
  })

  test('a later format is refused untouched', () => {
    const { disk } = rig()
    disk.medium['journal-1'].write(journalOf(2, []), { at: 0 })
    const before = contentsOf(disk)
    expect(() => rig(disk)).toThrow(/have format 2, and this release reads format 1.*update the extension/)
    expect(contentsOf(disk)).toEqual(before)
  })
})

describe('damage', () => {
  async function usedVolume() {
    const storage = rig(undefined, EAGER)
    for (const name of 'abcd') {
      await put(storage, name, bytes(name))
      await storage.files.sync()
    }
    return storage
  }

  test('a flipped bit anywhere in the journals is harmless or reported, never a silent loss', async () => {
    const { disk, volume } = await usedVolume()
    const expected = describeTree(volume, volume.workspaces)
    let reports = 0
    for (const name of FILE_NAMES) disk.medium[name].flush()
    for (const name of ['journal-0', 'journal-1'] as const) {
      for (let at = 0; at < disk.medium[name].getSize(); at += at < 80 ? 1 : 13) {
        const copy = disk.afterPowerCut()
        copy.medium[name].visible.bytes[at]! ^= 1 << (at % 8)
        const before = contentsOf(copy)
        const opened = await outcome(() => rig(copy).volume)
        if (opened === 'EIO') reports++
        else expect(describeTree(opened, opened.workspaces)).toBe(expected)
        expect(contentsOf(copy)).toEqual(before)
      }
    }
    expect(reports).toBeGreaterThan(50)
  })

  test.each([0, 100])('files cut to %i bytes are reported', async (size) => {
    for (const names of [['blocks'], ['journal-0', 'journal-1']] as const) {
      const { disk } = await usedVolume()
      for (const name of names) disk.medium[name].truncate(size)
      expect(() => rig(disk)).toThrow('the stored files are damaged')
    }
  })

  test('after a failed flush, sync never succeeds and changes are refused, but files can be read', async () => {
    const storage = await usedVolume()
    await put(storage, 'e', bytes('e'))
    storage.disk.beforeCall = vi.fn().mockImplementationOnce(() => {
      throw new Error('bad sector')
    })
    await expect(storage.files.sync()).rejects.toThrow('bad sector')
    await expect(storage.files.sync()).rejects.toThrow('bad sector')
    expect(await outcome(() => put(storage, 'f', bytes('f')))).toBe('EIO')
    expect(await storage.files.read('/workspace/e', 0, 9)).toEqual(bytes('e'))
  })
})

describe('space', () => {
  test('overwriting and appending take no more than the contents', async () => {
    const storage = rig()
    await put(storage, 'log', bytes(''))
    for (let round = 0; round < 20_000; round++) {
      await storage.files.write('/workspace/log', 'end', bytes('a line of the log\n'))
      if (round % 1000 === 0) await put(storage, 'big', pattern(MIB, round))
      await storage.files.sync()
    }
    expect(storage.disk.used).toBeLessThan(6 * MIB)
  })

  test('deleting early files shrinks the medium, while the later ones are being changed', async () => {
    const storage = rig(undefined, { ...EAGER, tail: 4096 })
    const { files, disk } = storage
    await put(storage, 'early', pattern(8 * MIB, 0))
    const late = pattern(3 * MIB, 1)
    await put(storage, 'late', late)
    await files.remove('/workspace/early', false)
    let steps = 0
    for (const _ of compact(storage.store)) {
      late.set(bytes('changed'), ++steps * 700_000)
      await files.write('/workspace/late', steps * 700_000, bytes('changed'))
    }
    expect(steps).toBeGreaterThan(1)
    expect(disk.used).toBeLessThan(3.2 * MIB)
    expect(crc32(await rig(disk.afterPowerCut()).files.read('/workspace/late', 0, 4 * MIB))).toBe(crc32(late))
  })

  test('holes take no space', async () => {
    const storage = rig()
    await put(storage, 'sparse', bytes('start'))
    await storage.files.truncate('/workspace/sparse', 2 ** 40)
    await storage.files.write('/workspace/sparse', 2 ** 39, bytes('middle'))
    await storage.files.sync()
    const { files, store } = rig(storage.disk.afterPowerCut())
    expect(store.allocator.taken).toBe(2)
    expect(await files.read('/workspace/sparse', 2 ** 39 - 1, 8)).toEqual(bytes('\0middle\0'))
    await files.truncate('/workspace/sparse', 2)
    await files.sync()
    expect(store.allocator.taken).toBe(1)
  })

  test('an unlinked file is freed when it is closed, or by a restart', async () => {
    const { guest, files, store, disk } = rig()
    const fid = guest.create('a')
    guest.write(fid, 0, pattern(9000, 0))
    await files.remove('/workspace/a', false)
    await files.sync()
    expect([store.allocator.taken, rig(disk.afterPowerCut()).store.allocator.taken]).toEqual([3, 0])
    guest.call(T.clunk, fid)
    await files.sync()
    expect(store.allocator.taken).toBe(0)
  })

  test.each([0, 5000])('a disk filled with files of %i bytes can be emptied and used again', async (size) => {
    const storage = rig(undefined, { tail: 2 ** 16, reserve: 2 ** 14, slack: 0 })
    storage.disk.quota = MIB
    await storage.files.mkdir('/workspace/many', 0o755, false)
    let count = 0
    while ((await outcome(() => put(storage, `many/${count}`, pattern(size, count)))) !== 'ENOSPC') count++
    await storage.files.sync()
    const after = rig(storage.disk.afterPowerCut(), storage.store.tuning)
    after.disk.quota = after.disk.used
    expect(await after.files.read(`/workspace/many/${count - 1}`, 0, size)).toEqual(pattern(size, count - 1))
    await after.files.remove('/workspace/many', true)
    Array.from(compact(after.store))
    await put(after, 'big', pattern(MIB / 2, 0))
    expect(await after.files.stat('/workspace/big')).toMatchObject({ size: MIB / 2 })
  })
})

test('start-up reads no contents, and inode numbers are never used again', async () => {
  const storage = rig(undefined, EAGER)
  await put(storage, 'kept', pattern(9000, 0))
  await put(storage, 'gone', bytes('x'))
  const { ino } = await storage.files.stat('/workspace/gone')
  await storage.files.remove('/workspace/gone', false)
  await storage.files.sync()
  const disk = storage.disk.afterPowerCut()
  const read = vi.spyOn(disk.medium.blocks, 'read')
  const { files } = rig(disk)
  expect(read).not.toHaveBeenCalled()
  await files.create('/workspace/new', 0o644, 'refuse')
  expect((await files.stat('/workspace/new')).ino).toBeGreaterThan(ino)
})
