import fc from 'fast-check'
import { expect, test } from 'vitest'
import { T } from '../ninep/protocol.ts'
import { MemoryDisk } from '../testing/memory.ts'
import { describeTree, EAGER, outcome, pattern, rig } from '../testing/rig.ts'
import { compact } from './compact.ts'

type Rig = ReturnType<typeof rig>

const operation = fc.record({
  kind: fc.constantFrom(
    ...'create create write write write append truncate remove rename link mkdir sync sync compact'.split(
      ' ',
    ),
    'hold',
    'write held',
    'release',
  ),
  path: fc.constantFrom('a', 'b', 'c', 'a/b'),
  other: fc.constantFrom('a', 'b', 'c', 'a/b'),
  offset: fc.nat(12_000),
  length: fc.nat(9000),
})
type Operation = typeof operation extends fc.Arbitrary<infer Value> ? Value : never
const operations = fc.array(operation, { maxLength: 50, size: 'max' })

function runner({ files, guest, store }: Rig) {
  const held: number[] = []
  return ({ kind, path, other, offset, length }: Operation) => {
    const at = `/workspace/${path}`
    const data = pattern(length, offset)
    const calls: Record<string, () => unknown> = {
      create: () => files.create(at, 0o644, 'keep'),
      write: () => files.write(at, offset, data),
      append: () => files.write(at, 'end', data),
      truncate: () => files.truncate(at, offset),
      remove: () => files.remove(at, false),
      rename: () => files.rename(at, `/workspace/${other}`),
      link: () => files.link(at, `/workspace/${other}`),
      mkdir: () => files.mkdir(at, 0o755, false),
      sync: () => files.sync(),
      compact: () => void Array.from(compact(store)),
      hold: () => held.push(guest.walk(path.split('/'))),
      'write held': () => guest.write(held.at(-1) ?? 0, offset, data),
      release: () => held.length > 0 && guest.call(T.clunk, held.pop()!),
    }
    return outcome(calls[kind]!)
  }
}

const stateOf = ({ volume }: Rig) => describeTree(volume, volume.workspaces)

function randomFrom(seed: number) {
  let state = seed
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32
}

/** Runs the operations, cutting the power before each call to the medium, and returns the last cut's disk. */
async function cutEverywhere(storage: Rig, steps: Operation[], random: () => number) {
  const run = runner(storage)
  storage.store.commit()
  let sinceSync = [stateOf(storage)]
  let cuts: MemoryDisk[] = []
  let last = storage.disk.afterPowerCut()
  storage.disk.beforeCall = () => cuts.push(storage.disk.afterPowerCut(random))
  for (const step of steps) {
    const result = await run(step)
    expect(result).not.toBe('EIO')
    if (result === 'ENOSPC') expect(stateOf(storage)).toBe(sinceSync.at(-1))
    sinceSync.push(stateOf(storage))
    for (const cut of cuts) expect(sinceSync).toContain(stateOf(rig((last = cut).afterPowerCut(), EAGER)))
    cuts = []
    if (step.kind !== 'sync') continue
    expect(result).toBeUndefined()
    sinceSync = sinceSync.slice(-1)
    expect(stateOf(rig(storage.disk.afterPowerCut(random), EAGER))).toBe(sinceSync[0])
  }
  return last
}

test('a power cut at any point leaves a prefix that includes everything synced, and work goes on', async () => {
  await fc.assert(
    fc.asyncProperty(operations, operations, fc.nat(), async (before, after, seed) => {
      const random = randomFrom(seed)
      const disk = await cutEverywhere(rig(undefined, EAGER), before, random)
      await cutEverywhere(rig(disk, EAGER), after, random)
    }),
    { seed: 1, numRuns: 40 },
  )
})

test('on a full disk an operation happens whole or fails with ENOSPC, and sync still succeeds', async () => {
  await fc.assert(
    fc.asyncProperty(operations, fc.nat(30_000), fc.nat(), async (steps, room, seed) => {
      const storage = rig(undefined, EAGER)
      storage.disk.quota = storage.disk.used + room
      await cutEverywhere(storage, steps, randomFrom(seed))
    }),
    { seed: 1, numRuns: 80 },
  )
})

test('a killed browser, and then a power cut, lose nothing that the restart showed', async () => {
  await fc.assert(
    fc.asyncProperty(operations, fc.nat(40), async (steps, calls) => {
      const storage = rig(undefined, EAGER)
      storage.store.commit()
      const run = runner(storage)
      storage.disk.beforeCall = () => {
        if (calls-- <= 0) throw new Error('killed')
      }
      for (const step of steps) if (!step.kind.includes('held')) await run(step)
      storage.disk.beforeCall = () => {}
      const shown = stateOf(rig(storage.disk, EAGER))
      expect(stateOf(rig(storage.disk.afterPowerCut(), EAGER))).toBe(shown)
    }),
    { seed: 1, numRuns: 100 },
  )
})

test('a power cut while the volume is first made leaves one that opens', async () => {
  for (let seed = 0; seed < 30; seed++) {
    const disk = new MemoryDisk()
    const cuts: MemoryDisk[] = []
    const random = randomFrom(seed * 7919)
    disk.beforeCall = () => cuts.push(disk.afterPowerCut(random))
    rig(disk, EAGER).store.commit()
    for (const cut of cuts) expect(await rig(cut, EAGER).files.readdir('/dsh/home')).toEqual([])
  }
})
