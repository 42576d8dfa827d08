import { afterAll, beforeAll, expect, test } from 'vitest'
import { call, edit, read, write } from '../support/calls.ts'
import { openSidecar } from '../support/fixture.ts'

let opened
beforeAll(async () => {
  opened = await openSidecar({
    files: {
      'AGENTS.md': '\uFEFFAlways answer in haiku.\r\n',
      '.agents/skills/deploy/SKILL.md':
        '---\nname: deploy\ndescription: How to deploy\n---\nRun make ship.\n',
      '数据/a b.txt': 'alpha\n',
    },
  })
})
afterAll(() => opened?.close())

/** One turn in a new session of a preset, in which the site gives these replies. */
async function turnUnder(agentPreset, ...replies) {
  const { site, panel } = opened
  const { sessionId } = await panel.call('session.create', { cwd: '/workspace/project', agentPreset })
  site.script(...replies, { text: 'Done.' })
  await panel.call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text: 'Go.' }] })
  return (await panel.turn(1, { sessionId })).tools
}

const step = (name, args) => ({ calls: [call(name, args)] })

test("the model is told of the machine, and of the workspace's instructions and skills", async () => {
  const [skill] = await opened.run(call('skill', { name: 'deploy' }))
  expect(skill.text).toContain('Run make ship.')
  const { text } = opened.site.sends[0]
  expect(text).toContain('32-bit')
  expect(text).toContain('Always answer in haiku.')
  expect(text).toContain('How to deploy')
})

test("the file tools keep dsh's guards", async () => {
  const tools = await opened.run(
    edit('数据/a b.txt', 'alpha', 'beta'),
    read('数据/a b.txt'),
    edit('数据/a b.txt', 'alpha', 'beta'),
    write('../outside.txt', 'x'),
    write('/dsh/home/settings.yaml', 'x'),
    read('missing.txt'),
  )
  expect(tools.map((tool) => tool.isError)).toEqual([true, false, false, true, true, true])
  expect(tools[3].text).toContain('denied under workspace-write')
  expect(tools[4].text).toContain('denied under workspace-write')
  expect(tools[5].text).toContain('not found')
})

test('a subagent works in a conversation of its own', async () => {
  const { site } = opened
  const before = site.sends.length
  const [tool] = await turnUnder(
    'standard',
    step('subagent', { description: 'Look', prompt: 'Read the data.', run_in_background: false }),
    { calls: [read('AGENTS.md')] },
    { text: 'It asks for haiku.' },
  )
  expect(tool).toMatchObject({ isError: false, text: expect.stringContaining('It asks for haiku.') })
  const [parent, child, childAgain, parentAgain] = site.sends.slice(before).map((send) => send.conversation)
  expect([childAgain, parentAgain]).toEqual([child, parent])
  expect(child).not.toBe(parent)
})

test('Code Mode runs TypeScript that calls tools, and has no network', async () => {
  const code = `const file: unknown = await tools.read({ file_path: 'AGENTS.md' })
    console.log({ deep: [1] })
    const reached = await fetch('https://${opened.site.host}/', { mode: 'no-cors' }).then(() => true, () => false)
    return { reached, file }`
  const [tool] = await turnUnder('code', step('run_code', { description: 'Read', code }))
  expect(tool.isError).toBe(false)
  expect(tool.text).toContain('{ deep: [ 1 ] }')
  expect(tool.text).toContain('Always answer in haiku.')
  expect(tool.text).toMatch(/"reached": ?false/)
})

test('a workflow runs its script and its agents', async () => {
  const script = `return 'got ' + await agent('Say a word.')`
  const [tool] = await turnUnder(
    'standard',
    step('workflow', { meta: { name: 'one', description: 'One agent' }, script }),
    { text: 'turnip' },
  )
  expect(tool).toMatchObject({ isError: false, text: expect.stringContaining('got turnip') })
})

test('a copied preset is stored, and runs', async () => {
  await opened.panel.call('agentPreset.copy', { from: 'cordis', agentPreset: 'mine' })
  const [tool] = await turnUnder('mine', step('skill', { name: 'editing-cordis-compositions' }))
  expect(tool).toMatchObject({ isError: false, text: expect.stringContaining('/dsh/home/') })
})

test('the folder picker makes a second workspace', async () => {
  const { panel } = opened
  const { path } = await panel.call('host.createDirectory', { path: '/workspace', name: '第二' })
  await panel.call('workspace.create', { path })
  const { entries } = await panel.call('host.listDirectory')
  expect(entries.map((entry) => entry.path)).toEqual(['/workspace/project', '/workspace/第二'])
})
