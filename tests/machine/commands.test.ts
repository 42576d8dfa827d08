import { createHash, randomBytes } from 'node:crypto'
import { afterAll, describe, expect, test } from 'vitest'
import { Rig, WORKSPACE } from './rig.ts'

const rig = await Rig.create()
afterAll(() => rig[Symbol.dispose]())

const exit = (exitCode: number) => ({ type: 'exit', exitCode, signal: null })
const killedBy = (signal: string) => ({ type: 'exit', exitCode: null, signal })

describe('a command', () => {
  test('keeps stdout, stderr and its exit code apart', async () => {
    expect(await rig.run('echo 你好; echo oops >/dev/stderr; exit 3')).toEqual({
      stdout: '你好\n',
      stderr: 'oops\n',
      last: exit(3),
    })
  })

  test('reports the signal that ended it', async () => {
    expect((await rig.run('kill -SEGV $$')).last).toEqual(killedBy('SIGSEGV'))
  })

  test('starts with default signals, and with no descriptors but its three', async () => {
    expect(await rig.output('ls /proc/$$/fd; grep -E "SigIgn|SigBlk" /proc/self/status; nice')).toMatch(
      /^0\n1\n2\nSigBlk:\s+0+\nSigIgn:\s+0{7}[01][08]0{7}\n0\n$/,
    )
  })

  test('gets its arguments, folder and environment as they are', async () => {
    const long = 'x'.repeat(120_000)
    const argv = ['bash', '-c', 'echo "$1|${#2}|${#3}|$PWD|$A|${HOME-unset}"', '', '$(a) *', long, long]
    const { stdout } = await rig.run('', { argv, cwd: '/etc', env: { A: 'b=c', HOME: null } })
    expect(stdout).toBe('$(a) *|120000|120000|/etc|b=c|unset\n')
  })

  test.each([
    [{ argv: ['no-such-program'] }, 'ENOENT', 'no-such-program'],
    [{ argv: ['ls'], env: { PATH: '/nowhere' } }, 'ENOENT', 'ls'],
    [{ argv: ['/etc/passwd'] }, 'EACCES', '/etc/passwd'],
    [{ argv: ['echo', 'x'.repeat(200_000)] }, 'E2BIG', 'too long'],
    [{ cwd: '/nowhere' }, 'ENOENT', '/nowhere'],
    [{ workspace: '/workspace/missing' }, 'ENOENT', '/workspace/missing'],
  ])('names why it cannot start (%#)', async (options, code, cause) => {
    const { last } = await rig.run('true', options)
    expect(last).toEqual({ type: 'failed', code, message: expect.stringContaining(cause) })
  })

  test.each([
    { argv: [] },
    { argv: ['a\0b'] },
    { cwd: 'relative' },
    { env: { 'A=B': '' } },
    { workspace: '/etc' },
    { workspace: '/workspace/../etc' },
    { workspace: '/workspaces' },
  ])('is refused with %j', async (options) => {
    await expect(rig.start('true', options)).rejects.toMatchObject({ code: 'EINVAL' })
  })

  test('runs beside others', async () => {
    await rig.output('mkfifo /tmp/meeting')
    const reader = await rig.start('cat /tmp/meeting')
    const outputs = await Promise.all(Array.from({ length: 20 }, (_, n) => rig.output(`echo ${n}`)))
    expect(outputs.map(Number)).toEqual([...outputs.keys()])
    await rig.output('echo met >/tmp/meeting')
    expect((await reader.gone()).stdout).toBe('met\n')
  })
})

describe('streams', () => {
  test('stdin is empty unless given', async () => {
    expect(await rig.output('wc -c')).toBe('0\n')
  })

  test('every byte value passes both ways', async () => {
    const data = randomBytes(1_500_000)
    const digest = createHash('sha256').update(data).digest('hex')
    const stdin = new Blob([data]).stream()
    expect(await rig.output('tee /tmp/bytes | sha256sum', { stdin })).toContain(digest)
    expect(data.equals(await (await rig.files()).read('/tmp/bytes', 0, 2_000_000))).toBe(true)
  })

  test('input is taken no faster than the command reads it', async () => {
    let offered = 0
    const cancelled = Promise.withResolvers<void>()
    const stdin = new ReadableStream<Uint8Array>({
      pull: (controller) => controller.enqueue(new Uint8Array(65_536).fill(++offered)),
      cancel: () => cancelled.resolve(),
    })
    expect((await rig.run('sleep 1', { stdin })).last).toEqual(exit(0))
    await cancelled.promise
    expect(offered).toBeLessThan(6)
  })

  test('a command waits for a slow reader, and nothing is lost', async () => {
    const writer = await rig.start('touch /tmp/began; head -c 3000000 /dev/zero; touch /tmp/wrote')
    await rig.output('until [ -e /tmp/began ]; do sleep 0.1; done; sleep 2; [ ! -e /tmp/wrote ]')
    expect((await writer.gone()).stdout).toHaveLength(3_000_000)
  })

  test('output that waits in the pipe outlasts the grace', async () => {
    const writer = await rig.start('head -c 300000 /dev/zero; touch /tmp/left', { graceMs: 1 })
    await rig.output('for n in 1 2 3 4 5; do [ -e /tmp/left ] || sleep 0.5; done')
    expect((await writer.gone()).stdout).toHaveLength(300_000)
  })

  test('a command whose events are cancelled runs to its end', async () => {
    const argv = ['bash', '-c', 'head -c 2000000 /dev/zero; touch /tmp/unheard']
    const confinement = { workspace: WORKSPACE, access: 'workspace-write' } as const
    const events = await rig.machine.spawn('unheard', { argv, cwd: '/', env: {}, confinement, graceMs: 1 })
    await events.cancel()
    expect((await rig.run('until [ -e /tmp/unheard ]; do sleep 0.1; done')).last).toEqual(exit(0))
  })
})

describe('the process tree', () => {
  test('gets SIGTERM first', async () => {
    const running = await rig.start('trap "echo bye; exit 9" TERM; echo up; while :; do sleep 0.1; done')
    await running.printed('up')
    await rig.machine.terminate(running.id)
    expect(await running.gone()).toMatchObject({ stdout: 'up\nbye\n', last: exit(9) })
  })

  test('is killed whole, also what left the session and ignores SIGTERM', async () => {
    const script = `trap '' TERM; (setsid sleep 7001 &); sleep 7002 & echo up; wait`
    const running = await rig.start(script, { graceMs: 200 })
    await running.printed('up')
    await rig.machine.terminate(running.id)
    expect((await running.gone()).last).toEqual(killedBy('SIGKILL'))
    expect((await rig.run('', { argv: ['pgrep', '-f', 'sleep 700'] })).stdout).toBe('')
  })

  test('can be terminated before it has started, and after it is gone', async () => {
    const running = await rig.start('', { argv: ['sleep', '7003'], access: 'danger-full-access' })
    await rig.machine.terminate(running.id)
    expect((await running.gone()).last).toEqual(killedBy('SIGTERM'))
    await expect(rig.machine.terminate(running.id)).resolves.toBeUndefined()
  })

  test('a server in the background outlives its command, and can go on logging', async () => {
    const server = await rig.start('echo served >page; python3 -m http.server -b 127.0.0.1 8000 &', {
      graceMs: 100,
    })
    expect((await server.exited()).last).toEqual(exit(0))
    const fetch = 'curl -s --retry 60 --retry-delay 1 --retry-connrefused http://127.0.0.1:8000/page'
    expect(await rig.output(`${fetch}; ${fetch}`)).toBe('served\nserved\n')
    await rig.machine.terminate(server.id)
    expect((await server.gone()).last).toEqual(exit(0))
  })
})

describe('the image', () => {
  test('has the tools', async () => {
    const tools = 'node -p "6 * 7"; pip --version; rg --version; jq --version; patch --version'
    expect(await rig.output(tools)).toMatch(/^42\npip .*ripgrep.*jq-.*GNU patch/s)
  })

  test('has every module that npm loads to install a package', async () => {
    const script = `mkdir -p /tmp/npm/package; cd /tmp/npm; echo '{"name":"a","version":"1.0.0"}' >package/package.json
      tar -czf a.tgz package; npm install --offline --no-audit ./a.tgz >&2; ls node_modules`
    expect(await rig.output(script)).toBe('a\n')
  }, 900_000)

  test("Python's bytecode is valid, so an import compiles nothing", async () => {
    const imports = 'python3 -v -c "import unittest, pip" 2>&1'
    const log = await rig.output(imports, { access: 'read-only' })
    expect(log).toMatch(/unittest.*\.pyc matches/)
    expect(log).not.toMatch(/code object from \S+\.py$/m)
  })

  test('holds nothing of the machine that built it', async () => {
    const script =
      'cat /etc/hostname; find /etc/apt/sources.list* /etc/resolv.conf /var/log /tmp/extras.deb -type f'
    expect((await rig.run(script)).stdout).toBe('sidecar\n')
  })
})
