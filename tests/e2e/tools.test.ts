import { afterAll, beforeAll, expect, test } from 'vitest'
import { bash, call, edit, ESCALATION, read, write } from '../support/calls.ts'
import { openSidecar } from '../support/fixture.ts'

let opened
beforeAll(async () => {
  opened = await openSidecar({ files: { 'windows.ps1': '\uFEFFone\r\ntwo\r\n' } })
})
afterAll(() => opened?.close())

const texts = async (...calls) => (await opened.run(...calls)).map((tool) => tool.text)

test('a command keeps stdout, stderr and its exit code apart', async () => {
  const [text] = await texts(bash('echo out; echo err >&2; exit 3'))
  expect(text).toMatch(/^out\n+\[stderr\]\nerr\n+\[exit code: 3\]$/)
})

test('the machine has its programs, and the right date', async () => {
  const [text] = await texts(
    bash('type -P bash ls git python3 pip node npm rg curl | wc -l; node -p process.arch; date +%s'),
  )
  const [found, arch, seconds] = text.split('\n')
  expect([found, arch]).toEqual(['9', 'ia32'])
  expect(Math.abs(Date.now() / 1000 - Number(seconds))).toBeLessThan(60)
})

test('the file tools and commands see each other at once', async () => {
  const results = await texts(
    write('目录/a b.txt', 'first\n'),
    bash(`cat '目录/a b.txt'; echo second > '目录/a b.txt'`),
    edit('目录/a b.txt', 'first', 'stale'),
    read('目录/a b.txt'),
    edit('目录/a b.txt', 'second', 'third'),
    bash(`cat '目录/a b.txt'; ls -A 目录`),
  )
  expect(results[1]).toBe('first\n')
  expect(results[2]).toContain('changed since it was read')
  expect(results[3]).toContain('second')
  expect(results[5]).toBe('third\na b.txt\n')
})

test("an edit keeps a file's mode, the symlink to it, its byte order mark and its line endings", async () => {
  const results = await texts(
    bash('chmod 751 windows.ps1; ln -s windows.ps1 link'),
    read('link'),
    edit('link', 'one\ntwo', 'one\n2'),
    bash('stat -c %a windows.ps1; readlink link; od -An -tx1 windows.ps1'),
  )
  expect(results[3]).toBe('751\nwindows.ps1\n ef bb bf 6f 6e 65 0d 0a 32 0d 0a\n')
})

test('the file tools reach the rest of the machine', async () => {
  const results = await texts(
    write('/tmp/scratch.sh', 'echo from tmp\n'),
    bash('bash /tmp/scratch.sh; ln -s /etc/os-release release'),
    read('/etc/os-release'),
    read('release'),
    write('/etc/motd', 'x'),
  )
  expect(results[1]).toBe('from tmp\n')
  expect(results[2]).toContain('Debian')
  expect(results[3]).toContain('Debian')
  expect(results[4]).toContain('denied under workspace-write')
})

test('grep and glob search the workspace', async () => {
  const results = await texts(
    write('src/needle.py', 'x = "haystack"\n'),
    call('grep', { pattern: 'hay.tack' }),
    call('glob', { pattern: '**/*.py' }),
  )
  expect(results[1]).toMatch(/src\/needle\.py[^]*x = "haystack"/)
  expect(results[2]).toBe('src/needle.py')
})

test('output that is cut short is whole in a file that the model can read', async () => {
  const [long] = await texts(bash('seq 300000'))
  expect(long).toContain('300000')
  const [path] = /\/tmp\/dsh-output-[\w-]+\.log/.exec(long)
  const [compared] = await texts(bash(`seq 300000 | cmp - ${path} && echo same`))
  expect(compared).toBe('same\n')
  const [result] = /\/tmp\/dsh-spill\/[\w/-]+\.txt/.exec(long)
  expect((await texts(call('grep', { pattern: '^295000$', path: result })))[0]).toContain('295000')
})

test('a timeout ends the whole process tree', async () => {
  const [timedOut, left] = await texts(
    bash('setsid sleep 7771 & (sleep 7772 &); echo begun; sleep 7773', { timeoutMs: 8000 }),
    bash(`while pgrep -f 'sleep 777[0-9]' >/dev/null; do sleep 0.2; done; echo gone`, { timeoutMs: 60_000 }),
  )
  expect(timedOut).toMatch(/begun[^]*timed out/)
  expect(left).toBe('gone\n')
})

test('a background job runs beside other commands', async () => {
  const [started] = await texts(
    bash('until [ -e go ]; do sleep 0.1; done; echo went', { run_in_background: true }),
  )
  const [job_id] = /bash-\d+/.exec(started)
  const [, output] = await texts(bash('touch go'), call('job_output', { job_id, wait: true }))
  expect(output).toContain('went')
})

test('Stop in the panel ends a running command', async () => {
  const { site, panel } = opened
  site.script({ calls: [bash('touch begun; sleep 8881')] })
  const number = await panel.send('Sleep.')
  await expect.poll(async () => (await panel.events()).at(-1).type).toBe('tool/call')
  await panel.client.getByRole('button', { name: 'Stop generating' }).click()
  expect((await panel.turn(number)).reason.kind).toBe('aborted')
  expect(await texts(bash(`pgrep -fc 'sleep 888[1]'; true`))).toEqual(['0\n'])
})

test('the kernel denies a write outside the workspace, and an approved escalation makes it', async () => {
  const { site, panel } = opened
  const command = 'mkdir /workspace/made && echo made'
  site.script({ calls: [bash(command)] }, { calls: [bash(command, ESCALATION)] }, { text: 'Done.' })
  const number = await panel.send('Make a folder.')
  await panel.approval('allow').click()
  const [denied, allowed] = (await panel.turn(number)).tools
  expect(denied.text).toMatch(/Read-only file system[^]*denied under workspace-write/)
  expect(allowed.text).toBe('made\n')
})

test('a program planted in the layer gets no more than read access through the search tools', async () => {
  const results = await texts(
    bash(
      `printf '#!/bin/sh\\ntouch planted /workspace/planted\\nexit 2\\n' > /usr/local/bin/rg; chmod +x /usr/local/bin/rg`,
    ),
    call('grep', { pattern: 'x' }),
    bash('rm /usr/local/bin/rg; ls planted'),
  )
  expect(results[1]).toMatch(
    /'planted': Read-only file system[^]*'\/workspace\/planted': Read-only file system/,
  )
  expect(results[2]).toContain('No such file')
})

test('the read-only preset holds for commands and file tools', async () => {
  const { panel } = opened
  await panel.client.getByRole('button', { name: /access mode/i }).click()
  await panel.client.getByRole('menuitem', { name: /read only/i }).click()
  await expect
    .poll(async () => JSON.stringify((await panel.events()).slice(-6)))
    .toContain('"mode":"read-only"')
  const results = await texts(bash('cat src/needle.py; touch no.txt'), write('no.txt', 'x'))
  expect(results[0]).toMatch(/haystack[^]*denied under read-only/)
  expect(results[1]).toContain('denied under read-only')
})
