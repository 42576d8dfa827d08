import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import type { Devices, Disk } from './engine.ts'
import { encodeFrame, frameDecoder } from './frames.ts'
import { Guest } from './guest.ts'

const TEN_MINUTES_MS = 600_000

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

/** A guest whose daemon answers only some types of request. */
function guestAnswering(...types: string[]): Promise<Guest> {
  const restore = async ({ onDaemonBytes }: Devices) => ({
    sendToDaemon: frameDecoder(({ header }) => {
      const { type, id } = header as { type: string; id: number }
      if (types.includes(type)) onDaemonBytes(encodeFrame({ type: 'reply', id }))
    }),
    answerFileRequest() {},
    resume() {},
    pause() {},
    destroy() {},
  })
  const disks = { rootDisk: {} as Disk, layerDisk: {} as Disk }
  return Guest.start({ imageId: 'a', disks, workspaces: new MessageChannel().port1, restore })
}

test('a guest that hangs is stopped', async () => {
  const guest = await guestAnswering('start')
  const call = guest.call({ type: 'sync' })
  vi.advanceTimersByTime(TEN_MINUTES_MS)
  await expect(call).rejects.toThrow('The Linux machine failed: it stopped answering')
})

test('a guest that is only slow is not', async () => {
  const guest = await guestAnswering('start', 'ping')
  const call = guest.call({ type: 'sync' })
  vi.advanceTimersByTime(TEN_MINUTES_MS)
  guest.stop('asked to')
  await expect(call).rejects.toThrow('asked to')
})
