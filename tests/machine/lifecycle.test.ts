import { setTimeout } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { IMAGE_FILES } from '../../src/machine/image.ts'
import { readImage, readText, Rig, WORKSPACE, writeText } from './rig.ts'

test('each restore has its own random numbers, and the right time', async () => {
  const script = 'head -c 16 /dev/urandom | base64; date +%s'
  const results = []
  for (const now of [2_000_000_000_000, 1_000_000_000_000]) {
    using rig = await Rig.create()
    using _clock = vi.spyOn(Date, 'now').mockReturnValue(now)
    const [random, seconds] = (await rig.output(script)).split('\n')
    expect(Math.round(Number(seconds) / 1e6)).toBe(now / 1e9)
    results.push(random)
  }
  expect(results[0]).not.toBe(results[1])
})

test('an idle machine stops running, and wakes with the right time', async () => {
  using rig = await Rig.create()
  const turns = vi.spyOn(rig.platform, 'nextTurn')
  await rig.machine.warm(WORKSPACE)
  do {
    turns.mockClear()
    await setTimeout(500)
  } while (turns.mock.calls.length > 0)
  using _clock = vi.spyOn(Date, 'now').mockReturnValue(Date.UTC(2035, 5))
  expect(await rig.output('date +%Y')).toBe('2035\n')
})

test('what a command wrote is durable when it has exited, and what the file tools wrote after a sync', async () => {
  using first = await Rig.create()
  await first.output('echo a >in-workspace; echo b >~/in-home; seq 200000 >/opt/long')
  using second = first.afterPowerCut()
  expect(await readText(second.storage, `${WORKSPACE}/in-workspace`)).toBe('a\n')
  expect(await second.output('cat ~/in-home; tail -1 /opt/long')).toBe('b\n200000\n')

  const files = await second.files()
  await writeText(files, '/etc/written', 'c')
  await files.sync()
  using third = second.afterPowerCut()
  expect(await third.output('cat /etc/written')).toBe('c')
})

test('a command that writes nothing leaves the disk alone', async () => {
  using rig = await Rig.create()
  await rig.output('true')
  const write = vi.spyOn(await rig.platform.layerFile(), 'write')
  await rig.output('cat /etc/passwd; ls -R /usr/local')
  expect(write).not.toHaveBeenCalled()
})

test('a crash fails the commands that run, and the next call starts the machine again', async () => {
  using rig = await Rig.create()
  await rig.output('echo kept >/tmp/before')
  const bystander = await rig.start('echo up; sleep 600')
  await bystander.printed('up')
  vi.spyOn(await rig.platform.layerFile(), 'write').mockImplementationOnce(() => {
    throw new Error('the disk is full')
  })
  const failed = { type: 'failed', code: 'EIO', message: 'The Linux machine failed: the disk is full' }
  expect((await rig.run('echo x >/tmp/during')).last).toEqual(failed)
  expect((await bystander.gone()).last).toEqual(failed)
  expect(await rig.output('cat /tmp/before')).toBe('kept\n')
})

test('the death of the daemon is reported with its cause', async () => {
  using rig = await Rig.create()
  const running = await rig.start('echo up; sleep 600')
  await running.printed('up')
  rig.guest!.tell({ type: 'clock', nowMs: Number.NaN })
  const message = expect.stringMatching(/its kernel stopped.*TypeError.*Kernel panic/s)
  expect((await running.gone()).last).toEqual({ type: 'failed', code: 'EIO', message })
  expect(await rig.output('echo fine')).toBe('fine\n')
})

test('a start that fails names the cause, and is tried again', async () => {
  using rig = await Rig.create()
  vi.spyOn(rig.platform, 'readImage').mockRejectedValueOnce(new Error('no image'))
  expect((await rig.run('true')).last).toMatchObject({ type: 'failed', message: 'no image' })
  expect(await rig.output('echo fine')).toBe('fine\n')
})

test('over another image the home folder is kept, and the rest of the layer is set aside', async () => {
  using first = await Rig.create()
  await first.output('echo home >~/file; echo old >/usr/bin/installed')
  using second = first.afterPowerCut()
  second.platform.readImage = async (name) => {
    const file = await readImage(name)
    return name === IMAGE_FILES.manifest ? Response.json({ ...(await file.json()), id: 'abc' }) : file
  }
  expect(await second.output('cat ~/file; [ ! -e /usr/bin/installed ]; echo more >>~/file')).toBe('home\n')
  using third = second.afterPowerCut()
  expect(await third.output('cat ~/file /usr/bin/installed')).toBe('home\nmore\nold\n')
})

test('more workspaces than are kept ready can be used in turn', async () => {
  using rig = await Rig.create()
  const server = await rig.start('echo up; sleep 600')
  await server.printed('up')
  for (const n of [...Array(16).keys(), 0]) {
    const workspace = `/workspace/w${n}`
    await rig.storage.mkdir(workspace, 0o755, true)
    expect(await rig.output('pwd', { workspace })).toBe(`${workspace}\n`)
  }
  await rig.machine.terminate(server.id)
  expect((await server.gone()).last).toMatchObject({ signal: 'SIGTERM' })
})
