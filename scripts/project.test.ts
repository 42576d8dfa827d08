import { execFileSync, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { EXTENSION_ID, MANIFEST_KEY } from '../extension/identity.ts'
import { differences } from './alignment.ts'
import { ROOT } from './paths.ts'

test('the manifest key gives the id that stored data hangs on', () => {
  const digest = createHash('sha256').update(MANIFEST_KEY, 'base64').digest('hex').slice(0, 32)
  const id = digest.replace(/./g, (digit) => String.fromCharCode(97 + parseInt(digit, 16)))
  expect([id, EXTENSION_ID]).toEqual(['encifakpbmnebaadocnlpjcgmfcmgfbi', id])
})

test('alignment gives a reason for each row that differs from dsh web', () => {
  const report = execFileSync(process.execPath, [join(ROOT, 'scripts/alignment.ts')], { encoding: 'utf8' })
  expect(report).toMatch(/disabled +session-title-llm +Would spend a send/)
  expect(report).toMatch(/added +sidecar-subprocess +dsh's subprocess seam/)
  expect(report).toMatch(/Preset standard: 4 of[^]*configured +skill-filesystem/)
  expect(report).not.toContain('agent-loop')
  expect(() => differences([], [{ id: 'new', name: 'x' }], () => undefined)).toThrow('no reason')
})

test('the lockfile pins every dsh package to one version, and names no registry', () => {
  const text = readFileSync(join(ROOT, 'package-lock.json'), 'utf8')
  const dsh = Object.entries(JSON.parse(text).packages).filter(([path]) =>
    /@deepseek-ai\/dsh[^/]*$/.test(path),
  )
  expect(new Set(dsh.map(([, { version }]) => version))).toEqual(new Set(['0.1.0-rc.8']))
  expect(text).not.toContain('"resolved"')
})

test('the linter lets a context import only the protocol and the sites', () => {
  const project = mkdtempSync(join(tmpdir(), 'sidecar-imports-'))
  onTestFinished(() => rmSync(project, { recursive: true }))
  copyFileSync(join(ROOT, '.oxlintrc.json'), join(project, '.oxlintrc.json'))
  const folders = readdirSync(join(ROOT, 'src'))
  const pairs = folders.flatMap((from) => folders.filter((to) => to !== from).map((to) => `${from}/${to}`))
  for (const pair of pairs) {
    const file = join(project, 'src', `${pair}.ts`)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, `export { x } from '../${pair.split('/')[1]}/x.ts'\n`)
  }

  const linter = join(ROOT, 'node_modules/oxlint/bin/oxlint')
  const { stdout } = spawnSync(process.execPath, [linter, '--format=unix'], {
    cwd: project,
    encoding: 'utf8',
  })
  const allowed = pairs.filter((pair) => !stdout.includes(`src/${pair}.ts`))
  expect(allowed.filter((pair) => !pair.endsWith('/protocol'))).toEqual(
    ['background', 'content', 'offscreen', 'sidepanel'].map((from) => `${from}/sites`),
  )
})
