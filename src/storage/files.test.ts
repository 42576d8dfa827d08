import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { Files } from '../protocol/files.ts'
import { AT_REMOVEDIR, T } from './ninep/protocol.ts'
import { compact } from './store/compact.ts'
import { ROOT } from './testing/guest.ts'
import { bytes, EAGER, outcome, pattern, rig } from './testing/rig.ts'

type Rig = ReturnType<typeof rig>

const name = fc.constantFrom('a', 'b', 'c', '文 件')
const component = fc.oneof({ arbitrary: name, weight: 12 }, fc.constantFrom('.', '..'))
const path = fc
  .tuple(
    fc.oneof({ arbitrary: fc.tuple(name), weight: 2 }, fc.array(component, { minLength: 2, maxLength: 3 })),
    fc.integer({ min: 0, max: 15 }),
  )
  .map(([names, slash]) => `/${names.join('/')}${slash === 7 ? '/' : ''}`)
const position = fc.oneof(fc.nat(20), fc.nat(14_000), fc.constantFrom(4095, 4096, 4097, 8192))
const mode = fc.nat(0o77).map((bits) => 0o700 | bits)
const step = <Kind extends string, Values extends unknown[]>(
  kind: Kind,
  weight: number,
  ...values: { [Index in keyof Values]: fc.Arbitrary<Values[Index]> }
) => ({ weight, arbitrary: fc.tuple<[Kind, ...Values]>(fc.constant(kind), ...values) })

const operation = fc.oneof(
  step('create', 4, path, mode, fc.constantFrom('keep', 'truncate', 'refuse')),
  step('write', 5, path, fc.oneof(position, fc.constant('end')), position, fc.nat(250)),
  step('read', 2, path, position, position),
  step('truncate', 3, path, position),
  step('chmod', 1, path, mode),
  step('mkdir', 3, path, mode),
  step('remove', 2, path, fc.boolean()),
  step('rename', 4, path, path),
  step('link', 2, path, path),
  step('symlink', 2, fc.constantFrom('a', 'b', 'c'), path, fc.boolean()),
  step('rmdir', 1, fc.constantFrom('a', 'b', 'c')),
  step('stat', 1, path),
  step('lstat', 1, path),
  step('realpath', 1, path),
  step('restart', 1),
)
type Operation = typeof operation extends fc.Arbitrary<infer Value> ? Value : never

/** A directory's size and link count, and the length of an absolute target, depend on the file system. */
const comparable = ({ mode, size, nlink }: { mode: number; size: number; nlink: number }) =>
  (mode & fs.constants.S_IFMT) === fs.constants.S_IFREG ? { mode, size, nlink } : { mode }
const hex = (data: Uint8Array) => Buffer.from(data).toString('hex')

async function onStorage({ files, guest }: Rig, [kind, ...values]: Operation) {
  const [first, second, third, fourth] = values
  const at = `/workspace${first}`
  switch (kind) {
    case 'write':
      return files.write(at, second, pattern(third, fourth))
    case 'read':
      return hex(await files.read(at, second, third))
    case 'mkdir':
      return files.mkdir(at, second, false)
    case 'rename':
    case 'link':
      return files[kind](at, `/workspace${second}`)
    case 'symlink': {
      const target = Buffer.from(third ? `/workspace${second}` : second.slice(1)).toString('latin1')
      return void guest.call(T.symlink, ROOT, first, target, 0)
    }
    case 'rmdir':
      return void guest.call(T.unlinkat, ROOT, first, AT_REMOVEDIR)
    case 'stat':
    case 'lstat':
      return comparable(await files[kind](at))
    case 'realpath':
      return (await files.realpath(at)).slice('/workspace'.length)
    default:
      return files[kind](at, ...values.slice(1))
  }
}

function onLinux(root: string, [kind, first, second, third, fourth]: Operation) {
  const { O_RDONLY, O_WRONLY, O_APPEND, O_CREAT, O_TRUNC, O_EXCL } = fs.constants
  const at = root + first
  const opened = <Result>(flags: number, use: (descriptor: number) => Result, mode?: number) => {
    const descriptor = fs.openSync(at, flags, mode)
    try {
      return use(descriptor)
    } finally {
      fs.closeSync(descriptor)
    }
  }
  switch (kind) {
    case 'create':
      return opened(
        O_WRONLY | O_CREAT | { keep: 0, truncate: O_TRUNC, refuse: O_EXCL }[third],
        () => {},
        second,
      )
    case 'write':
      return void opened(second === 'end' ? O_WRONLY | O_APPEND : O_WRONLY, (descriptor) =>
        fs.writeSync(descriptor, pattern(third, fourth), 0, third, second === 'end' ? null : second),
      )
    case 'read':
      return hex(
        opened(O_RDONLY, (descriptor) => fs.readFileSync(descriptor)).subarray(second, second + third),
      )
    case 'remove':
      return second && fs.lstatSync(at.replace(/\/$/, '')).isDirectory()
        ? fs.rmSync(fs.realpathSync.native(at), { recursive: true })
        : fs.unlinkSync(at)
    case 'rename':
    case 'link':
      return fs[`${kind}Sync`](at, root + second)
    case 'symlink':
      return fs.symlinkSync(third ? root + second : second.slice(1), `${root}/${first}`)
    case 'rmdir':
      return fs.rmdirSync(`${root}/${first}`)
    case 'stat':
    case 'lstat':
      return comparable(fs[`${kind}Sync`](at))
    case 'realpath':
      return fs.realpathSync.native(at).slice(root.length)
    default:
      return fs[`${kind}Sync`](at, second)
  }
}

async function expectSameTree(files: Files, at: string, real: string) {
  const stat = fs.lstatSync(real)
  expect(comparable(await files.lstat(at))).toEqual(comparable(stat))
  if (stat.isFile()) expect(hex(await files.read(at, 0, 2 ** 20))).toBe(hex(fs.readFileSync(real)))
  if (!stat.isDirectory()) return
  const names = (await files.readdir(at)).map((entry) => entry.name).sort()
  expect(names).toEqual(fs.readdirSync(real).sort())
  for (const entry of names) await expectSameTree(files, `${at}/${entry}`, `${real}/${entry}`)
}

test.runIf(process.platform === 'linux')('gives the results and errors that Linux gives', async () => {
  const umask = process.umask(0)
  const folder = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/storage-`))
  const property = fc.asyncProperty(
    fc.array(operation, { maxLength: 60, size: 'max' }),
    async (operations) => {
      const root = fs.mkdtempSync(`${folder}/`)
      fs.chmodSync(root, 0o755)
      let storage = rig(undefined, EAGER)
      for (const next of operations) {
        if (next[0] === 'restart') {
          Array.from(compact(storage.store))
          storage = rig(storage.disk.afterPowerCut(), EAGER)
          continue
        }
        const ours = await outcome(() => onStorage(storage, next))
        // Linux would act outside the folder, or on a directory by way of `.` or `..`.
        if (ours === 'EXDEV' || (ours === 'EBUSY' && next[0] === 'remove')) continue
        const theirs = await outcome(() => onLinux(root, next))
        // Where a rename is wrong in two ways, a trailing slash may be reported first or second.
        if (next[0] === 'rename' && ours === 'ENOTDIR' && ['ENOTEMPTY', 'EINVAL'].includes(theirs)) continue
        expect([next, ours]).toEqual([next, theirs])
      }
      await expectSameTree(storage.files, '/workspace', root)
    },
  )
  try {
    await fc.assert(property, { seed: 1, numRuns: 300 })
  } finally {
    process.umask(umask)
    fs.rmSync(folder, { recursive: true })
  }
})

describe('the two roots', () => {
  test('no path, symlink, rename or hard link leads from one to the other', async () => {
    const { files, guest } = rig()
    await files.create('/dsh/home/secret', 0o600, 'refuse')
    guest.call(T.symlink, ROOT, 'absolute', '/dsh/home/secret', 0)
    guest.call(T.symlink, ROOT, 'relative', '../dsh/home', 0)
    const calls = [
      () => files.read('/workspace/absolute', 0, 1),
      () => files.create('/workspace/absolute', 0o600, 'truncate'),
      () => files.readdir('/workspace/relative'),
      () => files.stat('/workspace/../dsh/home/secret'),
      () => files.stat('/dsh/home/..'),
      () => files.stat('/workspaces'),
      () => files.stat('/'),
      () => files.rename('/dsh/home/secret', '/workspace/taken'),
      () => files.rename('/workspace/absolute', '/dsh/home/planted'),
      () => files.link('/dsh/home/secret', '/workspace/taken'),
    ]
    for (const call of calls) await expect(call()).rejects.toMatchObject({ code: 'EXDEV' })
  })

  test('a root cannot be removed or replaced, and keeps what it holds', async () => {
    const { files } = rig()
    await files.mkdir('/workspace/a', 0o755, false)
    expect(await outcome(() => files.remove('/workspace', true))).toBe('EBUSY')
    expect(await outcome(() => files.remove('/workspace/a/..', true))).toBe('EBUSY')
    expect(await outcome(() => files.rename('/workspace/a', '/workspace'))).toBe('EBUSY')
    expect(await files.readdir('/workspace')).toEqual([{ name: 'a', mode: 0o40755 }])
  })
})

test('any arguments give a result or an errno, and leave a volume that opens', async () => {
  const { files, disk } = rig()
  await files.create('/workspace/a', 0o644, 'refuse')
  const likely = fc.constantFrom(
    '/workspace/a',
    '/workspace/b',
    'keep',
    'end',
    0,
    -1,
    0.5,
    NaN,
    2 ** 53,
    true,
  )
  const value = fc.oneof(
    { arbitrary: likely, weight: 6 },
    fc.anything({ withBigInt: true, withTypedArray: true }),
  )
  const call = fc.tuple(fc.constantFrom(...Object.keys(files)), fc.array(value, { maxLength: 4 }))
  await fc.assert(
    fc.asyncProperty(call, async ([method, values]) => {
      expect(await outcome(() => files[method](...values))).not.toBe('EIO')
    }),
    { seed: 1, numRuns: 3000 },
  )
  await files.sync()
  expect(await rig(disk.afterPowerCut()).files.readdir('/workspace')).toEqual(
    await files.readdir('/workspace'),
  )
})

test('errors name the cause, the call and the path', async () => {
  const { files } = rig()
  await expect(files.stat('/workspace/a')).rejects.toThrow(
    "ENOENT: no such file or directory, stat '/workspace/a'",
  )
  await expect(files.read('/workspace/a', -1, 1)).rejects.toThrow(/^EINVAL: read, argument 2: /)
  await expect(files.stat('a')).rejects.toThrow('expected an absolute path')
})

test('limits of names, paths, symlinks and sizes', async () => {
  const { files, guest } = rig()
  const create = (name: string) => outcome(() => files.create(`/workspace/${name}`, 0o644, 'refuse'))
  expect(await create('文'.repeat(85))).toBeUndefined()
  expect(await create(`${'文'.repeat(85)}x`)).toBe('ENAMETOOLONG')
  expect(await create(`${'./'.repeat(2048)}x`)).toBe('ENAMETOOLONG')
  await create('0')
  for (let link = 1; link <= 41; link++) guest.call(T.symlink, ROOT, `${link}`, `${link - 1}`, 0)
  expect(await files.realpath('/workspace/40')).toBe('/workspace/0')
  expect(await outcome(() => files.realpath('/workspace/41'))).toBe('ELOOP')
  expect(await outcome(() => files.write('/workspace/0', 2 ** 40, bytes('x')))).toBe('EFBIG')
  await files.truncate('/workspace/0', 2 ** 40)
  expect(await outcome(() => files.read('/workspace/0', 0, 2 ** 40))).toBe('EFBIG')
})

test('a recursive mkdir makes parents, accepts a directory and makes nothing through a dangling link', async () => {
  const { files, guest } = rig()
  const mkdir = (path: string) => outcome(() => files.mkdir(`/workspace/${path}`, 0o750, true))
  await files.create('/workspace/file', 0o644, 'refuse')
  guest.call(T.symlink, ROOT, 'link', 'a/b', 0)
  expect(await mkdir('link/c')).toBe('ENOENT')
  expect(await files.readdir('/workspace')).toHaveLength(2)
  for (const path of ['a/b/c/', 'a/b', 'link', 'link/d/e', '']) expect(await mkdir(path)).toBeUndefined()
  expect(await files.stat('/workspace/a/b')).toMatchObject({ mode: 0o40750, nlink: 4 })
  expect([await mkdir('file'), await mkdir('file/x')]).toEqual(['EEXIST', 'ENOTDIR'])
})

test('removes directories nested deeper than the call stack', async () => {
  const { files, guest, store, server } = rig()
  for (let depth = 0, fid = ROOT; depth < 20_000; depth++) {
    guest.call(T.mkdir, fid, 'd', 0o755, 0)
    fid = guest.walk(['d'], fid)
  }
  server.close()
  await files.remove('/workspace/d', true)
  expect(store.tree.inodes.size).toBe(2)
})

test('ctime rises with every change, however close together', async () => {
  const { files } = rig()
  await files.create('/workspace/a', 0o644, 'refuse')
  for (let round = 0; round < 200; round++) {
    const before = await files.stat('/workspace/a')
    await (round % 2 ? files.write('/workspace/a', 0, bytes('x')) : files.chmod('/workspace/a', 0o644))
    expect((await files.stat('/workspace/a')).ctimeNs).toBeGreaterThan(before.ctimeNs)
  }
})
