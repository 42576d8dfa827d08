import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { FILE_NAMES } from '../storage/store/medium.ts'
import { MemoryDisk } from '../storage/testing/memory.ts'
import { CLUSTER_BYTES, format, isBlank, LAYER_DISK_BYTES, LayerDisk } from './layer-disk.ts'

function formatted(memory = new MemoryDisk()) {
  const file = memory.medium[FILE_NAMES[0]]
  format(file)
  return file
}

test('the end of the disk reads back as written after a power cut, from a small file', () => {
  const regionBytes = 6 * CLUSTER_BYTES
  const start = LAYER_DISK_BYTES - regionBytes
  const write = fc.tuple(fc.nat(regionBytes / 2), fc.nat(regionBytes / 2), fc.nat(255))
  const property = fc.property(fc.array(write, { maxLength: 6 }), (writes) => {
    const memory = new MemoryDisk()
    const disk = new LayerDisk(formatted(memory))
    const expected = Buffer.alloc(regionBytes)
    for (const [offset, length, byte] of writes) {
      expected.fill(byte, offset, offset + length)
      disk.write(start + offset, Buffer.alloc(length, byte))
    }
    disk.flush()
    const reopened = new LayerDisk(memory.afterPowerCut().medium[FILE_NAMES[0]])
    expect(expected.equals(reopened.read(start, regionBytes))).toBe(true)
    expect(memory.used).toBeLessThan(1 << 20)
  })
  fc.assert(property, { seed: 1, numRuns: 40 })
})

test('a cluster that a crash left out of the table does not show in the next one', () => {
  const file = formatted()
  const disk = new LayerDisk(file)
  file.write(Uint8Array.of(9, 9), { at: file.getSize() })
  const reopened = new LayerDisk(file)
  reopened.write(0, Uint8Array.of(1))
  expect([...disk.read(0, 2), ...reopened.read(0, 2)]).toEqual([0, 0, 1, 0])
})

test('a copy of the template that was cut short is still blank', () => {
  const memory = new MemoryDisk()
  memory.quota = 100
  const file = memory.medium[FILE_NAMES[0]]
  expect(() => format(file, new Uint8Array(1000).fill(1))).toThrow('browser storage is full')
  expect(isBlank(file)).toBe(true)
})

test.each([
  [4, 'from a later version'],
  [0, 'damaged'],
])('a file with another byte at %i is refused untouched', (at, reason) => {
  const memory = new MemoryDisk()
  const file = formatted(memory)
  file.write(Uint8Array.of(2), { at })
  memory.beforeCall = vi.fn()
  expect(isBlank(file)).toBe(false)
  expect(() => new LayerDisk(file)).toThrow(reason)
  expect(memory.beforeCall).not.toHaveBeenCalled()
})
