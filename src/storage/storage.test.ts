import { expect, test } from 'vitest'
import { MemoryDisk, memoryStorage } from './testing/memory.ts'

const bytes = (text: string) => new TextEncoder().encode(text)

test('what is synced survives a power cut', async () => {
  const disk = new MemoryDisk()
  const { files } = memoryStorage(disk)
  await files.mkdir('/dsh/home/sessions/a', 0o700, true)
  await files.create('/dsh/home/sessions/a/log', 0o600, 'refuse')
  await files.write('/dsh/home/sessions/a/log', 'end', bytes('one\n'))
  await files.write('/dsh/home/sessions/a/log', 'end', bytes('two\n'))
  await files.sync()
  const after = memoryStorage(disk.afterPowerCut()).files
  expect(await after.read('/dsh/home/sessions/a/log', 0, 100)).toEqual(bytes('one\ntwo\n'))
  expect(await after.stat('/dsh/home/sessions/a/log')).toEqual(await files.stat('/dsh/home/sessions/a/log'))
})
