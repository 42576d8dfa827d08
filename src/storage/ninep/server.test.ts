import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { ATTACH, message, ROOT } from '../testing/guest.ts'
import { bytes, describeTree, EAGER, pattern, rig } from '../testing/rig.ts'
import { OPEN, RLERROR, SET, T } from './protocol.ts'

const hex = (data: Uint8Array) => Buffer.from(data).toString('hex')

test('speaks the wire format of 9P2000.L', () => {
  const { server } = rig()
  const exchange = (request: string) => hex(server.answer(Buffer.from(request.replaceAll(' ', ''), 'hex')))
  const name = `0800${hex(bytes('9P2000.L'))}`
  expect(exchange(`15000000 64 ffff 00001000 ${name}`)).toBe(`1500000065ffff00000800${name}`)
  expect(exchange('17000000 68 0100 05000000 ffffffff 0000 0000 00000000')).toBe(
    '1400000069010080000000000100000000000000',
  )
  expect(exchange('14000000 6e 0200 05000000 06000000 0100 010078')).toBe('0b00000007020002000000')
  expect(exchange('13000000 18 0300 05000000 ff07000000000000')).toHaveLength(2 * 160)
  expect(exchange('0b000000 08 0400 05000000')).toHaveLength(2 * 67)
})

describe('walks', () => {
  test('one that fails midway reports its steps and binds nothing', () => {
    const { guest } = rig()
    guest.call(T.mkdir, ROOT, 'a', 0o755, 0)
    expect(guest.call(T.walk, ROOT, 9, ['a', 'missing']).u16()).toBe(1)
    expect(() => guest.getattr(9)).toThrow('EBADF')
    expect(() => guest.walk(['missing'])).toThrow('ENOENT')
    expect(() => guest.call(T.walk, guest.walk(['a']), ROOT, [])).toThrow('EBADF')
  })

  test('none leaves the workspaces, and no name holds a path', () => {
    const { guest } = rig()
    guest.call(T.symlink, ROOT, 'link', '/dsh/home', 0)
    expect(guest.getattr(guest.walk(['..', '..']))).toEqual(guest.getattr(ROOT))
    expect(() => guest.walk(['..'], guest.walk(['link']))).toThrow('ENOTDIR')
    expect(() => guest.walk(['../dsh/home'])).toThrow('EINVAL')
    for (const name of ['', '.', '..', 'a/b', 'a\0']) {
      expect(() => guest.create(name)).toThrow('EINVAL')
      expect(() => guest.call(T.renameat, ROOT, 'link', ROOT, name)).toThrow('EINVAL')
    }
  })
})

describe('open files', () => {
  test('outlive their names', () => {
    const { guest } = rig()
    const fid = guest.create('a')
    guest.call(T.renameat, ROOT, 'a', ROOT, 'b')
    guest.call(T.unlinkat, ROOT, 'b', 0)
    guest.write(fid, 0, bytes('still here'))
    expect(guest.read(fid, 0, 99)).toEqual(bytes('still here'))
    expect(guest.getattr(fid).nlink).toBe(0)
    expect(() => guest.call(T.link, ROOT, fid, 'back')).toThrow('ENOENT')
  })

  test('keep the old contents when a file tool replaces them, while a new open gets the new', async () => {
    const { guest, files } = rig()
    const open = guest.create('a')
    guest.write(open, 0, bytes('old'))
    const named = guest.walk(['a'])
    for (const text of ['newer', 'newest']) {
      await files.create('/workspace/staged', 0o644, 'refuse')
      await files.write('/workspace/staged', 0, bytes(text))
      await files.rename('/workspace/staged', '/workspace/a')
    }
    expect(guest.read(guest.walk([], named), 0, 99)).toEqual(bytes('newest'))
    expect(guest.read(open, 0, 99)).toEqual(bytes('old'))
  })

  test('append at the true end', async () => {
    const { guest, files } = rig()
    const fid = guest.create('log', 1 | OPEN.append)
    await files.write('/workspace/log', 'end', bytes('tool '))
    guest.write(fid, 0, bytes('guest'))
    expect(await files.read('/workspace/log', 0, 99)).toEqual(bytes('tool guest'))
  })

  test('are durable after fsync', async () => {
    const { guest, disk } = rig()
    const fid = guest.create('a')
    guest.write(fid, 0, bytes('kept'))
    guest.call(T.fsync, fid, 0)
    expect(await rig(disk.afterPowerCut()).files.read('/workspace/a', 0, 9)).toEqual(bytes('kept'))
  })

  test('give no more in one reply than the agreed size', () => {
    const { guest, server } = rig()
    guest.call(T.version, 8192, '9P2000.L')
    server.answer(ATTACH)
    const fid = guest.create('a')
    for (const offset of [0, 8000]) guest.write(fid, offset, pattern(8000, 0))
    expect(guest.read(fid, 0, 0xffffffff)).toHaveLength(8192 - 11)
  })
})

test('a removed directory takes no new names', () => {
  const { guest } = rig()
  guest.call(T.mkdir, ROOT, 'a', 0o755, 0)
  guest.create('file')
  const removed = guest.walk(['a'])
  guest.call(T.unlinkat, ROOT, 'a', 0x200)
  expect(() => guest.create('b', 2, removed)).toThrow('ENOENT')
  expect(() => guest.call(T.renameat, ROOT, 'file', removed, 'b')).toThrow('ENOENT')
})

test('names and targets are kept byte for byte across a restart', async () => {
  const { guest, files, disk } = rig()
  const names = ['\xff\xfe', '\xef\xbb\xbfa', 'a', '"\\\n\x01']
  for (const name of names) guest.call(T.symlink, ROOT, name, name, 0)
  await files.sync()
  const after = rig(disk.afterPowerCut())
  expect(after.guest.readdir(ROOT, 2, 999).map((entry) => entry.name)).toEqual(names)
  for (const name of names) expect(after.guest.call(T.readlink, after.guest.walk([name])).string()).toBe(name)
  expect((await after.files.readdir('/workspace'))[1]!.name).toBe('\ufeffa')
})

test('a listing shows each lasting name once, whatever is removed, replaced or added meanwhile', async () => {
  const { guest, files } = rig()
  const names = Array.from({ length: 500 }, (_, index) => `file ${index}`)
  for (const name of names) guest.create(name)
  const seen: string[] = []
  for (let offset = 0, page; (page = guest.readdir(ROOT, offset, 300)).length > 0;) {
    offset = page.at(-1)!.offset
    seen.push(...page.map((entry) => entry.name))
    for (const { name } of page.slice(1)) if (names.includes(name)) guest.call(T.unlinkat, ROOT, name, 0)
    if (seen.includes('file 499')) continue
    guest.create('staged')
    await files.rename('/workspace/staged', '/workspace/file 499')
  }
  expect(seen).toEqual(['.', '..', ...names])
  expect(() => guest.readdir(ROOT, 0, 10)).toThrow('EINVAL')
})

test('setattr sets modes, sizes and times, and accepts owners', () => {
  const { guest } = rig()
  const fid = guest.create('a')
  for (const mtime of [
    [1_700_000_000n, 123_456_789n],
    [-5n, 1n],
  ]) {
    guest.setattr(fid, SET.size | SET.mtime | SET.mtimeGiven, { size: 10_000n, mtime })
    guest.setattr(fid, SET.mode | 0x2 | 0x4 | 0x10 | 0x40, { mode: 0o44751, owner: 1000 })
    expect(guest.getattr(fid)).toMatchObject({ mode: 0o104751, uid: 0, size: 10_000, sectors: 0, mtime })
  }
  guest.setattr(fid, SET.mtime, {})
  expect(guest.getattr(fid).mtime[0]).toBeGreaterThan(1_700_000_000n)
})

test('makes FIFOs and sockets, and refuses devices and extended attributes', () => {
  const { guest } = rig()
  const mknod = (name: string, mode: number) => guest.call(T.mknod, ROOT, name, mode, 1, 3, 0)
  mknod('fifo', 0o10644)
  mknod('socket', 0o140755)
  for (const mode of [0o20666, 0o60666, 0o40755, 0o120777]) expect(() => mknod('x', mode)).toThrow('EPERM')
  expect(guest.readdir(ROOT, 2, 999).map((entry) => entry.type)).toEqual([1, 12])
  const xattrwalk = 30
  expect(() => guest.call(xattrwalk, ROOT, 9, 'security.capability')).toThrow('EOPNOTSUPP')
})

test('grants locks', () => {
  const { guest } = rig()
  const [fid, exclusive] = [guest.create('a'), Uint8Array.of(1)]
  expect(guest.call(T.lock, fid, exclusive, 0, 0n, 0n, 7, 'guest').u8()).toBe(0)
  expect(guest.call(T.getlock, fid, exclusive, 0n, 0n, 7, 'guest').u8()).toBe(2)
})

test('any messages get one well-formed reply each, spare the home and leave a volume that opens', async () => {
  const fid = fc.nat(3)
  const name = fc.constantFrom('a', 'b', 'a', 'b', '..', '.', '', '../dsh/home', 'x'.repeat(256))
  const bits = fc.oneof(fc.constantFrom(0, 0x200, 0o2000, 0o10644, 0x129, 0xffffffff), fc.nat())
  const long = fc.oneof(fc.bigInt(0n, 9000n), fc.constantFrom(-1n, 2n ** 40n - 2n, 2n ** 53n))
  const shapes = {
    walk: [fid, fid, fc.array(name, { maxLength: 2 })],
    clunk: [fid],
    remove: [fid],
    lopen: [fid, bits],
    lcreate: [fid, name, bits, bits, bits],
    mkdir: [fid, name, bits, bits],
    symlink: [fid, name, name, bits],
    mknod: [fid, name, bits],
    link: [fid, fid, name],
    renameat: [fid, name, fid, name],
    unlinkat: [fid, name, bits],
    setattr: [fid, bits, bits, bits, bits, long, long, long, long, long],
    getattr: [fid, long],
    readlink: [fid],
    read: [fid, long, bits],
    readdir: [fid, long, bits],
    write: [fid, long, fc.constant(3), fc.constant(bytes('abc'))],
    fsync: [fid],
  }
  const wellFormed = fc.oneof(
    ...Object.entries(shapes).map(([type, fields]) =>
      fc.tuple(...fields).map((values) => message(T[type], ...values)),
    ),
  )
  const mutated = fc
    .tuple(wellFormed, fc.nat(), fc.nat(255))
    .map(([request, at, byte]) => request.with(at % request.length, byte))
  const noise = fc.tuple(fc.nat(255), fc.uint8Array()).map(([type, body]) => message(type, body))
  const request = fc.oneof(
    { arbitrary: wellFormed, weight: 10 },
    mutated,
    noise,
    fc.uint8Array(),
    fc.anything(),
  )
  await fc.assert(
    fc.asyncProperty(fc.array(request, { maxLength: 200, size: 'max' }), async (requests) => {
      const { server, guest, volume, files, disk } = rig(undefined, EAGER)
      for (let clone = 0; clone < 3; clone++) guest.walk([])
      await files.create('/dsh/home/secret', 0o600, 'refuse')
      await files.write('/dsh/home/secret', 0, bytes('secret'))
      const home = describeTree(volume, volume.home)
      for (const next of requests) {
        const reply = Buffer.from(server.answer(next))
        expect(reply.readUInt32LE(0)).toBe(reply.length)
        expect(reply.includes('secret')).toBe(false)
        if (reply[4] === RLERROR) expect(reply.readUInt32LE(7)).not.toBe(5)
      }
      await files.sync()
      const after = rig(disk.afterPowerCut()).volume
      expect(describeTree(after, after.home)).toBe(home)
      expect(describeTree(after, after.workspaces)).toBe(describeTree(volume, volume.workspaces))
    }),
    { seed: 1, numRuns: 150 },
  )
})

test('a guest cannot grow the index without bound, and deleting makes room', () => {
  const { guest } = rig()
  const symlink = (index: number) => guest.call(T.symlink, ROOT, `${index}`, 'x'.repeat(4095), 0)
  expect(() => {
    for (let index = 0; index < 20_000; index++) symlink(index)
  }).toThrow('ENOSPC')
  for (const name of ['0', '1']) guest.call(T.unlinkat, ROOT, name, 0)
  expect(() => symlink(0)).not.toThrow()
})
