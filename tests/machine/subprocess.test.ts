import { Context } from '@deepseek-ai/cordis'
import SandboxPolicy from '@deepseek-ai/dsh-sandbox-policy'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { buffer } from 'node:stream/consumers'
import { afterAll, expect, test } from 'vitest'
import { MachineLink } from '../../src/host/machine-link.ts'
import MachineSubprocess from '../../src/host/providers/subprocess.ts'
import { Rig, WORKSPACE } from './rig.ts'

const rig = await Rig.create()
afterAll(() => rig[Symbol.dispose]())

const ctx = new Context()
ctx.provide('machine', new MachineLink(rig.machine))
await ctx.plugin(SandboxPolicy, { mode: 'workspace-write', workspaceRoot: WORKSPACE })
await ctx.plugin(MachineSubprocess)

const collected = { maxBytes: 1000 }
const spawn = (argv, stdio, more) =>
  ctx.subprocess.spawn({
    argv,
    cwd: WORKSPACE,
    graceMs: 5000,
    stdio: { stdin: 'ignore', stdout: collected, stderr: collected, ...stdio },
    ...more,
  })

test('stdin as data, and the environment, reach the program', async () => {
  const script = 'cat; echo "$GIVEN ${HOME-unset}" >&2'
  const child = spawn(
    ['bash', '-c', script],
    { stdin: { data: '你好\r\n' } },
    { env: { GIVEN: '$(x)', HOME: undefined } },
  )
  expect(await child.done).toEqual({ exitCode: 0, signal: null })
  expect(child.collected.stdout.readFrom(0).text).toBe('你好\r\n')
  expect(child.collected.stderr.readFrom(0).text).toBe('$(x) unset\n')
})

test('pipes carry any bytes both ways', async () => {
  const bytes = randomBytes(1 << 20)
  const child = spawn(['cat'], { stdin: 'pipe', stdout: 'pipe' })
  child.stdin.end(bytes)
  expect((await buffer(child.stdout)).equals(bytes)).toBe(true)
  expect(await child.done).toEqual({ exitCode: 0, signal: null })
})

test('an abort ends the tree, and a wait for it can give up first', async () => {
  const abort = new AbortController()
  const child = spawn(
    ['bash', '-c', 'sleep 1000 & echo begun; wait'],
    { stdout: 'pipe' },
    { signal: abort.signal },
  )
  await once(child.stdout, 'data')
  expect(child.pid).toBeGreaterThan(0)
  expect(await child.waitForExit(AbortSignal.abort())).toBe(false)
  abort.abort()
  expect(await child.done).toEqual({ exitCode: null, signal: 'SIGTERM' })
  expect(await child.waitForExit()).toBe(true)
})

test('a program that is missing fails to spawn, and to resolve', async () => {
  await expect(spawn(['no-such-program']).done).rejects.toMatchObject({ code: 'ENOENT' })
  await expect(ctx.subprocess.resolveExecutable('no-such-program')).rejects.toThrow('not an executable')
  await expect(ctx.subprocess.resolveExecutable('/etc/passwd')).rejects.toThrow('not an executable')
  await expect(ctx.subprocess.resolveExecutable('./rg')).rejects.toThrow('relative path')
  expect(await ctx.subprocess.resolveExecutable('rg')).toBe('/usr/bin/rg')
})
