import { afterAll, describe, expect, test } from 'vitest'
import type { Access } from '../../src/protocol/machine.ts'
import { readText, Rig, type Running, WORKSPACE, writeText } from './rig.ts'

const OTHER = '/workspace/other'
const MODES: Access[] = ['read-only', 'workspace-write', 'danger-full-access']

const rig = await Rig.create()
afterAll(() => rig[Symbol.dispose]())
await rig.storage.mkdir(OTHER, 0o755, false)
await writeText(rig.storage, `${OTHER}/private`, 'private')
await writeText(rig.storage, `${WORKSPACE}/file`, 'kept')

async function stop(running: Running): Promise<void> {
  await rig.machine.terminate(running.id)
  await running.gone()
}

describe('read-only', () => {
  const access = 'read-only'

  test.each([
    'echo x >file',
    'touch new',
    'rm file',
    'chmod 0 file',
    'touch /tmp/new',
    'echo x >>/etc/passwd',
    'mkdir ~/new',
  ])('refuses %s', async (script) => {
    expect((await rig.run(script, { access })).stderr).toContain('Read-only file system')
    expect(await readText(rig.storage, `${WORKSPACE}/file`)).toBe('kept')
  })

  test("reads the workspace's /tmp as it is now, and runs heredocs of any size", async () => {
    await rig.output('[ ! -e /tmp/note ]', { access })
    await rig.output('echo noted >/tmp/note')
    const script = `cat /tmp/note >/dev/stdout; cat <(echo sub) 2>/dev/null; wc -c <<END\n${'x'.repeat(99_999)}\nEND`
    expect(await rig.output(script, { access })).toBe('noted\nsub\n100000\n')
  })

  test('cannot give orders to a process that writes, by its socket or its FIFO', async () => {
    const listen = `import socket, time; s = socket.socket(socket.AF_UNIX); s.bind("/tmp/socket"); s.listen(); print("up", flush=True); time.sleep(600)`
    const server = await rig.start(`mkfifo /tmp/fifo; exec 3<>/tmp/fifo; python3 -c '${listen}'`)
    await server.printed('up')
    const connect = `python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("/tmp/socket")'`
    for (const script of [connect, 'echo x >/tmp/fifo']) {
      await rig.output(script)
      expect((await rig.run(script, { access })).stderr).toContain('Permission denied')
    }
    await stop(server)
  })
})

describe('workspace-write', () => {
  test('has a layer that no other workspace sees', async () => {
    await rig.output('for f in /tmp/a ~/a /usr/local/bin/a /etc/a; do echo >$f; done; rm /usr/bin/unzip')
    const list = 'ls /tmp/a ~/a /usr/local/bin/a /etc/a /usr/bin/unzip'
    expect((await rig.run(list)).stdout).toBe('/etc/a\n/root/a\n/tmp/a\n/usr/local/bin/a\n')
    expect((await rig.run(list, { workspace: OTHER })).stdout).toBe('/usr/bin/unzip\n')
  })

  test('sees no other workspace, and cannot make one', async () => {
    const { stdout, stderr } = await rig.run('ls ..; cat ../other/private; mkdir ../new')
    expect(stdout).toBe('one\n')
    expect(stderr).toMatch(/No such file or directory\n.*Read-only file system/)
  })

  test('installs a Debian package, owners and all', async () => {
    const script = `cd /tmp; mkdir -p deb/DEBIAN deb/opt/tool; echo x >deb/opt/tool/data
      chown 33:33 deb/opt/tool/data; chmod 2750 deb/opt/tool/data
      printf 'Package: tool\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\n' >deb/DEBIAN/control
      dpkg-deb -Zgzip --build deb tool.deb >&2; dpkg --install tool.deb >&2; stat -c '%U %a' /opt/tool/data
      mv /usr/share/common-licenses /usr/share/moved`
    expect(await rig.output(script)).toBe('www-data 2750\n')
  })

  test.each(['/', 'other'])('refuses a workspace that is a symlink to %s', async (target) => {
    const workspace = `/workspace/link-${target.length}`
    await rig.output(`ln -s ${target} ${workspace}`, { access: 'danger-full-access' })
    expect((await rig.run('true', { workspace })).last).toMatchObject({ type: 'failed', code: 'ENOTDIR' })
    await expect(rig.machine.warm(workspace)).rejects.toMatchObject({ code: 'ENOTDIR' })
  })
})

test('danger-full-access writes every workspace, and shares the layer of its own', async () => {
  await rig.output('echo wide >../other/wide; echo wide >/tmp/wide', { access: 'danger-full-access' })
  expect(await readText(rig.storage, `${OTHER}/wide`)).toBe('wide\n')
  expect(await rig.output('cat /tmp/wide')).toBe('wide\n')
})

describe.each(MODES)('in %s a command', (access) => {
  test.each([
    'mknod /dev/shm/disk b 8 16',
    'ls /dev/sd? || ls /dev/hvc? || ls /dev/mem || ls /dev/console || ls /sys/fs || ls /run/daemon',
    'echo x >/proc/sys/kernel/core_pattern',
    'echo h >/proc/sysrq-trigger',
    'unshare --user true',
    'unshare --mount true',
    'chroot / true',
    'date -s @0',
    'ls /proc/1',
  ])('cannot %s', async (script) => {
    const { last, stderr } = await rig.run(script, { access })
    expect(last).not.toMatchObject({ exitCode: 0 })
    expect(stderr).toMatch(/permi|Read-only|No such file|No space/i)
  })

  test('is refused the calls that would reach the mounts, the kernel or the first process', async () => {
    const calls = `
import ctypes, errno
libc = ctypes.CDLL(None, use_errno=True)
for name, arguments in dict(
    ptrace=(26, 16, 1, 0, 0), init_module=(128, 0, 0, b""), open_by_handle_at=(342, -100, bytes(16), 0),
    mount=(21, b"none", b"/mnt", b"tmpfs", 0, 0), remount=(21, 0, b"/proc", 0, 4128, 0), umount=(52, b"/proc", 2),
    reboot=(88, 0, 0, 0, 0), iopl=(110, 3), add_key=(286, b"user", b"a", b"b", 1, -4),
).items():
    print(name, libc.syscall(*arguments), errno.errorcode[ctypes.get_errno()])`
    const { stdout } = await rig.run('', { access, argv: ['python3', '-c', calls] })
    expect(stdout.match(/ -1 E(PERM|DQUOT)\n/g), stdout).toHaveLength(9)
  })

  test('has no network but its own loopback', async () => {
    expect((await rig.output('cat /proc/net/dev', { access })).match(/\w+:/g)).toEqual(['lo:'])
  })

  test('sees and signals no process outside its sandbox', async () => {
    const others = [
      ...MODES.filter((mode) => mode !== access).map((mode) => ({ access: mode })),
      { access, workspace: OTHER },
    ]
    const bystanders = await Promise.all(others.map((options) => rig.start('echo up; sleep 600', options)))
    await Promise.all(bystanders.map((running) => running.printed('up')))
    const script = 'kill -INT 1; kill -STOP 1; kill -KILL 1; kill -KILL -1; exec ps -e -o comm='
    expect((await rig.run(script, { access })).stdout).toBe('ps\n')
    for (const running of bystanders) {
      await rig.machine.terminate(running.id)
      expect((await running.gone()).last).toMatchObject({ signal: 'SIGTERM' })
    }
  })
})

describe('the machine outlives', () => {
  test('a memory hog', async () => {
    await rig.output('echo same life >/dev/shm/mark')
    const argv = ['python3', '-c', 'kept = []\nwhile True: kept.append(b"x" * 2**24)']
    expect((await rig.run('', { argv })).last).toMatchObject({ signal: 'SIGKILL' })
    expect(await rig.output('cat /dev/shm/mark')).toBe('same life\n')
  })

  test('a command that takes every process id', async () => {
    const fill =
      'for (;;) { $pid = fork; last unless defined $pid; sleep 600, exit unless $pid } $| = 1; print "full"; sleep 600'
    const hog = await rig.start('', { argv: ['perl', '-e', fill] })
    expect((await hog.printed('full')).stdout).toBe('full')
    await stop(hog)
    expect(await rig.output('echo fine')).toBe('fine\n')
  })
})

describe('the file tools', () => {
  test('follow a symlink only as far as a command could', async () => {
    const files = await rig.files()
    const targets = [
      `${OTHER}/private`,
      '/proc/self/mem',
      '/proc/1/root/etc/passwd',
      '/../run/layers',
      '/dev/sdb',
    ]
    for (const target of targets) {
      await rig.output(`ln -sfn ${target} /tmp/link`)
      await expect(files.read('/tmp/link', 0, 1), target).rejects.toMatchObject({ code: 'ENOENT' })
    }
    await expect(files.create('/proc/sys/kernel/hostname', 0o644, 'keep')).rejects.toMatchObject({
      code: 'EROFS',
    })
  })

  test('do not wait on a FIFO', async () => {
    await rig.output('mkfifo /tmp/trap')
    const files = await rig.files()
    await expect(files.read('/tmp/trap', 0, 1)).rejects.toMatchObject({ code: 'ESPIPE' })
    await expect(files.write('/tmp/trap', 0, Uint8Array.of(1))).rejects.toMatchObject({ code: 'ENXIO' })
  })

  test("run none of the layer's code", async () => {
    const workspace = OTHER
    await rig.output('rm -r /usr/lib/python3.13 /usr/bin/python3.13', { workspace })
    expect((await (await rig.files(workspace)).stat('/etc/passwd')).size).toBeGreaterThan(0)
    expect(await rig.output('echo fine', { workspace, access: 'read-only' })).toBe('fine\n')
  })
})
