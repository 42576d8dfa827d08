import { afterEach, expect, test, vi } from 'vitest'
import { T } from './ninep/protocol.ts'
import { ATTACH, message, ROOT } from './testing/guest.ts'
import { MemoryDisk, memoryStorage } from './testing/memory.ts'
import { bytes, pattern, rig } from './testing/rig.ts'

afterEach(() => vi.useRealTimers())

function exchange(port: MessagePort, request: Uint8Array) {
  port.postMessage(request)
  return new Promise<Uint8Array>((resolve) => (port.onmessage = ({ data }) => resolve(data)))
}

test('callers share one commit, and a sync with nothing to do touches nothing', async () => {
  const disk = new MemoryDisk()
  const { files } = memoryStorage(disk)
  const flush = vi.spyOn(disk.medium['journal-0'], 'flush')
  const names = ['a', 'b', 'c']
  await Promise.all(
    names.map(async (name) => {
      await files.create(`/dsh/home/${name}`, 0o600, 'refuse')
      await files.write(`/dsh/home/${name}`, 'end', bytes(name))
      await files.sync()
      expect(await rig(disk.afterPowerCut()).files.read(`/dsh/home/${name}`, 0, 9)).toEqual(bytes(name))
    }),
  )
  await files.sync()
  expect(flush).toHaveBeenCalledOnce()
})

test('changes are committed and space is given back without being asked for', async () => {
  vi.useFakeTimers()
  const disk = new MemoryDisk()
  const { files } = memoryStorage(disk)
  for (const [name, size] of [
    ['big', 20 * 2 ** 20],
    ['small', 2 * 2 ** 20],
  ] as const) {
    await files.create(`/workspace/${name}`, 0o644, 'refuse')
    await files.write(`/workspace/${name}`, 0, pattern(size, 0))
  }
  await files.remove('/workspace/big', false)
  await vi.runAllTimersAsync()
  expect(await rig(disk.afterPowerCut()).files.readdir('/workspace')).toMatchObject([{ name: 'small' }])
  expect(disk.used).toBeLessThan(4 * 2 ** 20)
})

test('a mount shares the files at once, and a new mount drops the previous one', async () => {
  const { files, workspaceExport } = memoryStorage()
  const first = await workspaceExport.mount()
  await exchange(first, ATTACH)
  await exchange(first, message(T.mkdir, ROOT, 'made', 0o750, 0))
  expect(await files.readdir('/workspace')).toEqual([{ name: 'made', mode: 0o40750 }])
  const closed = new Promise((resolve) => first.addEventListener('close', resolve))
  const second = await workspaceExport.mount()
  await closed
  const reply = await exchange(second, ATTACH)
  expect([reply[4], reply.buffer.byteLength]).toEqual([T.attach + 1, reply.length])
  second.close()
})
