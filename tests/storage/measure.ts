// Prints the figures of docs/storage.md: node tests/storage/measure.ts
import { T } from '../../src/storage/ninep/protocol.ts'
import { ATTACH, message, ROOT } from '../../src/storage/testing/guest.ts'
import { storageBrowser } from './browser.ts'

/** Runs in the page. Each figure is a mean in milliseconds, with the round trip to the Worker. */
async function measure({ count, requests }: { count: number; requests: number[][] }) {
  const { files, ninep } = await startStorage()
  const figures: Record<string, number> = {}
  async function time(name: string, rounds: number, run: (round: number) => Promise<unknown>): Promise<void> {
    const start = performance.now()
    for (let round = 0; round < rounds; round++) await run(round)
    figures[name] = Number(((performance.now() - start) / rounds).toPrecision(2))
  }
  const small = new Uint8Array(1000).fill(1)
  const pathOf = (index: number): string => `/workspace/file-${index % count}`
  const put = (path: string) =>
    Promise.all([files.create(path, 0o644, 'refuse'), files.write(path, 0, small)])
  const [attach, walk] = requests.map((request) => Uint8Array.from(request))

  for (let index = 0; index < count; index++) await put(pathOf(index))
  await files.create('/dsh/home/log', 0o600, 'refuse')
  await ninep(attach!)
  await time('stat', 4000, (round) => files.stat(pathOf(round * 7919)))
  await time('read 1 kB', 4000, (round) => files.read(pathOf(round * 7919), 0, 1000))
  await time('create and write 1 kB', 2000, (round) => put(`/workspace/new-${round}`))
  await time('remove', 2000, (round) => files.remove(`/workspace/new-${round}`, false))
  await time('9p walk', 4000, () => ninep(walk!))
  await files.sync()
  await time('sync, nothing changed', 2000, () => files.sync())
  await time('append and sync', 500, () =>
    files.write('/dsh/home/log', 'end', small).then(() => files.sync()),
  )
  await files.create('/workspace/big', 0o644, 'refuse')
  const chunk = new Uint8Array(500_000).fill(1)
  await time('write and sync 200 MB', 1, async () => {
    for (let round = 0; round < 400; round++) await files.write('/workspace/big', 'end', chunk)
    await files.sync()
  })
  await time('read 200 MB', 1, async () => {
    for (let round = 0; round < 400; round++) await files.read('/workspace/big', round * 500_000, 500_000)
  })
  return figures
}

const requests = [ATTACH, message(T.walk, ROOT, 1, ['missing'])].map((request) => [...request])
const table: Record<string, Record<string, number>> = {}
for (const count of [5000, 50_000]) {
  const browser = await storageBrowser()
  const figures = await (await browser.newPage()).evaluate(measure, { count, requests })
  await browser.kill()
  const page = await browser.newPage()
  figures['start the Worker and open'] = await page.evaluate(async () => {
    const start = performance.now()
    await startStorage()
    return Math.round(performance.now() - start)
  })
  for (const [name, ms] of Object.entries(figures)) (table[name] ??= {})[`${count} files`] = ms
  await browser.close()
}
console.table(table)
