import { afterEach, beforeEach, expect, test } from 'vitest'
import { T } from '../../src/storage/ninep/protocol.ts'
import { ATTACH, message, ROOT } from '../../src/storage/testing/guest.ts'
import { storageBrowser } from '../storage/browser.ts'

let browser: Awaited<ReturnType<typeof storageBrowser>>
beforeEach(async () => {
  browser = await storageBrowser()
})
afterEach(() => browser.close())

test('every acknowledged write survives a browser that is killed while it writes', async () => {
  const page = await browser.newPage()
  const requests = [ATTACH, message(T.symlink, ROOT, 'link', 'script', 0)].map((request) => [...request])
  let acknowledged = 0
  await page.exposeFunction('acknowledge', (lines: number) => (acknowledged = lines))
  const before = await page.evaluate(async (requests) => {
    const { files, ninep } = await startStorage()
    await files.create('/workspace/script', 0o750, 'refuse')
    await files.write('/workspace/script', 0, new Uint8Array(3_000_000).fill(255))
    for (const request of requests) await ninep(Uint8Array.from(request))
    await files.create('/dsh/home/log', 0o600, 'refuse')
    void (async () => {
      for (let line = 0; ; line++) {
        await files.write('/dsh/home/log', 'end', new TextEncoder().encode(`${line}\n`))
        await files.sync()
        void acknowledge(line + 1)
      }
    })()
    return files.stat('/workspace/link')
  }, requests)
  await expect.poll(() => acknowledged).toBeGreaterThan(200)
  await browser.kill()

  const restarted = await browser.newPage()
  const after = await restarted.evaluate(async () => {
    const { files } = await startStorage()
    return {
      stat: await files.stat('/workspace/link'),
      isIntact: (await files.read('/workspace/link', 0, 3_000_000)).every((byte) => byte === 255),
      log: new TextDecoder().decode(await files.read('/dsh/home/log', 0, 2 ** 30)),
    }
  })
  expect(after).toMatchObject({ stat: { ...before, mode: 0o100750, size: 3_000_000 }, isIntact: true })
  const lines = after.log.split('\n').slice(0, -1)
  expect(lines.length).toBeGreaterThanOrEqual(acknowledged)
  expect(lines).toEqual(lines.map((_, index) => String(index)))
})

test('a new Worker waits for the one whose page is still closing', async () => {
  const [old, next] = [await browser.newPage(), await browser.newPage()]
  await old.evaluate(async () => {
    const { files } = await startStorage()
    await files.mkdir('/workspace/kept', 0o755, false)
    await files.sync()
  })
  const listing = next.evaluate(async () => (await startStorage()).files.readdir('/workspace'))
  await expect.poll(() => old.evaluate(async () => (await navigator.locks.query()).pending)).toHaveLength(1)
  await old.close()
  expect(await listing).toEqual([{ name: 'kept', mode: 0o40755 }])
})

test('a full quota gives ENOSPC, loses nothing, and deleting makes room', async () => {
  const page = await browser.newPage()
  const session = await page.context().newCDPSession(page)
  await session.send('Storage.overrideQuotaForOrigin', { origin: browser.origin, quotaSize: 24 * 2 ** 20 })
  const result = await page.evaluate(async () => {
    const { files, worker } = await startStorage()
    const chunk = new Uint8Array(2 ** 19).fill(7)
    await files.create('/workspace/big', 0o644, 'refuse')
    let written = 0
    let code
    while (!code && written < 2 ** 26) {
      await files.write('/workspace/big', 'end', chunk).then(
        () => (written += chunk.length),
        (error) => (code = error.code),
      )
    }
    await files.sync()
    worker.terminate()
    const again = (await startStorage()).files
    const lost = written - (await again.stat('/workspace/big')).size
    await again.remove('/workspace/big', false)
    await again.create('/workspace/next', 0o644, 'refuse')
    await again.write('/workspace/next', 0, chunk)
    await again.sync()
    return { code, lost, size: (await again.stat('/workspace/next')).size }
  })
  expect(result).toEqual({ code: 'ENOSPC', lost: 0, size: 2 ** 19 })
})

test('a volume that cannot be opened rejects with the cause', async () => {
  const page = await browser.newPage()
  const opening = page.evaluate(async () => {
    const folder = await (
      await navigator.storage.getDirectory()
    ).getDirectoryHandle('volume', { create: true })
    const blocks = await (await folder.getFileHandle('blocks', { create: true })).createWritable()
    await blocks.write('contents with no journal')
    await blocks.close()
    await startStorage()
  })
  await expect(opening).rejects.toThrow('the stored files are damaged, and have been left as they are')
})
