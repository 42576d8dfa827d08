import { mkdtempDisposableSync, readdirSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { stage, stampOf } from './stage.ts'

test('a stage is made once for a stamp, and replaces the one before', async () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'stage-'))
  const make = vi.fn()
  for (const stamp of ['a', 'a', 'b', 'b']) await stage(folder.path, stamp, make)
  expect(make).toHaveBeenCalledTimes(2)
  expect(readdirSync(folder.path)).toEqual(['b'])
})

test('a stage that was interrupted is made again from nothing', async () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'stage-'))
  const interrupted = stage(folder.path, 'a', (out) => {
    writeFileSync(join(out, 'half'), '')
    throw new Error('interrupted')
  })
  await expect(interrupted).rejects.toThrow('interrupted')
  const finished = await stage(folder.path, 'a', (out) => writeFileSync(join(out, 'whole'), ''))
  expect(readdirSync(finished)).toEqual(['whole'])
  expect(readdirSync(folder.path)).toEqual(['a'])
})

test('a stamp tells where one input ends', () => {
  expect(stampOf(['ab', 'c'])).not.toBe(stampOf(['a', 'bc']))
})
