import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { FAILING_TEST } from '../scenario/failing-test.ts'
import { bash, ESCALATION } from '../support/calls.ts'
import { openForTest } from '../support/fixture.ts'

test('a DeepSeek tab fixes a failing test, under approvals, and goes on after a restart', async () => {
  const { site, sidecar, panel, run } = await openForTest({ files: FAILING_TEST.files })

  site.script(...FAILING_TEST.replies)
  const fix = await panel.ask(FAILING_TEST.prompt)
  expect(fix.reason).toEqual({ kind: 'completed' })
  expect(fix.tools.map(({ name, isError }) => [name, isError])).toEqual([
    ['bash', false],
    ['read', false],
    ['edit', false],
    ['bash', false],
  ])
  expect(fix.tools[0].text).toContain('AssertionError: 1 != 1.5')
  expect(fix.tools[3].text).toMatch(/^Fix the mean\nAdd stats\n[^]*\nOK\n/)
  await panel.client.getByText('the fix is committed').waitFor()
  // One send a step and none for the title, each with only what is new.
  expect(site.sends).toHaveLength(4)
  expect(site.sends[0].text).toContain(FAILING_TEST.prompt)
  expect(site.sends[1].text).toContain('AssertionError: 1 != 1.5')
  expect(site.sends[1].text).toContain('sum(values) // len(values)')
  expect(site.sends[2].text).not.toMatch(/AssertionError|The test in this project fails/)

  site.script(
    {
      calls: [bash(`python3 -c 'import secrets; print("secret-" + secrets.token_hex(16))' | tee secret.txt`)],
    },
    ({ text }) => ({ text: `It is ${/secret-[0-9a-f]{32}/.exec(text)?.[0]}` }),
  )
  const secret = (await panel.ask('Make a secret and tell me it.')).answer.replace('It is ', '')
  expect(secret).toMatch(/^secret-[0-9a-f]{32}$/)
  await panel.client.getByText(`It is ${secret}`).waitFor()

  const escape = bash('touch ran.txt /workspace/outside.txt', ESCALATION)
  site.script({ calls: [escape] }, { text: 'Refused.' })
  const refused = await panel.send('Write outside the workspace.')
  await panel.approval('reject').click()
  expect((await panel.turn(refused)).tools).toMatchObject([
    { isError: true, text: expect.stringMatching(/reject/) },
  ])
  const [listing] = await run(bash('ls'))
  expect(listing.text).toBe('__pycache__\nsecret.txt\nstats.py\ntest_stats.py\n')

  await sidecar.restart()
  const reopened = await sidecar.openPanel()
  await reopened.client.getByText('the fix is committed').waitFor()
  await reopened.client.getByText(`It is ${secret}`).waitFor()
  const before = site.sends.length
  site.script(
    { calls: [bash('sha256sum < secret.txt; git log --format=%s; git show HEAD:stats.py')] },
    { text: 'All there.' },
  )
  const { tools, answer } = await reopened.ask('Is everything still there?')
  const digest = createHash('sha256').update(`${secret}\n`).digest('hex')
  expect(tools[0].text).toBe(
    `${digest}  -\nFix the mean\nAdd stats\ndef mean(values):\n    return sum(values) / len(values)\n`,
  )
  expect(answer).toBe('All there.')
  expect(site.sends[before].parentId).toBe(site.sends[before - 1].replyId)
  expect(site.sends[before].text).toContain('Is everything still there?')
  expect(site.sends[before].text).not.toContain(FAILING_TEST.prompt)
  expect(new Set(site.sends.map((send) => send.conversation))).toEqual(new Set(['c1']))
})
