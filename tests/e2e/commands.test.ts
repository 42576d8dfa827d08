import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { ROOT } from '../../scripts/paths.ts'
import { bash, call, ESCALATION, write } from '../support/calls.ts'

const script = (name, ...args) =>
  promisify(execFile)(process.execPath, [join(ROOT, 'scripts', name), ...args], {
    env: { ...process.env, DISPLAY: '', WAYLAND_DISPLAY: '' },
  })

/** The file is saved as Notepad would save it. */
async function scenario(fields) {
  const folder = mkdtempSync(join(tmpdir(), 'sidecar-scenario-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const json = JSON.stringify({ site: 'deepseek', prompt: 'Go', replies: [], ...fields }, null, 2)
  writeFileSync(join(folder, 'a.json'), `\uFEFF${json.replaceAll('\n', '\r\n')}`)
  return JSON.parse((await script('scenario.ts', join(folder, 'a.json'))).stdout)
}

test('scenario prints a turn with seeded files, a rate limit and a refused approval', async () => {
  const outcome = await scenario({
    files: { '目录/a.txt': 'x\n' },
    replies: [
      { calls: [bash('wc -l 目录/a.txt'), write('/workspace/b', '', ESCALATION)] },
      { fault: 'rate_limit' },
      { text: 'One line.' },
    ],
  })
  expect(outcome).toMatchObject({
    end: 'completed',
    answer: 'One line.',
    error: null,
    tools: [
      { name: 'bash', text: '1 目录/a.txt\n', isError: false, ms: expect.any(Number) },
      { name: 'write', isError: true },
    ],
    sends: [{ conversation: 'c1', atMs: 0 }, { conversation: 'c1' }, { conversation: 'c1' }],
  })
  expect(outcome.sends[2].text).toBe(outcome.sends[1].text)
})

test('scenario approves when told to, dismisses a question, and names a fault', async () => {
  const outcome = await scenario({
    approve: true,
    replies: [
      { calls: [write('/workspace/b', '', ESCALATION)] },
      { calls: [call('ask_user_question', { questions: [{ id: 'q', question: 'Which?' }] })] },
      { fault: 'logged_out' },
    ],
  })
  expect(outcome).toMatchObject({
    end: 'error',
    error: { kind: 'logged_out', message: expect.stringContaining('Log in') },
    tools: [{ isError: false }, { isError: true }],
  })
})

test.each([
  [{ site: 'elsewhere' }, 'at site'],
  [{ files: { '../a': '' } }, '"../a" is not'],
  [{ replies: [{ fault: 'flood' }] }, 'replies[0].fault'],
])('scenario refuses %j, and names the cause', async (fields, cause) => {
  await expect(scenario(fields)).rejects.toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  })
})

test('the demo runs its task without a display', async () => {
  const { stdout } = await script('start.ts', '--demo')
  expect(stdout).toMatch(/AssertionError[^]*Fix the mean\nAdd stats[^]*the fix is committed/)
})
