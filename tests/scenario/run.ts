import type { TurnEndReason } from '@deepseek-ai/dsh-session'
import { faultKindOf } from '../../packages/chat-provider/src/faults.ts'
import { SITES } from '../../src/sites/index.ts'
import { startDeepSeek } from '../sites/deepseek/index.ts'
import type { Panel } from '../support/panel.ts'
import { Sidecar } from '../support/sidecar.ts'
import { seedWorkspace } from '../support/stored-files.ts'
import type { ToolRun } from '../support/turn.ts'
import type { Scenario } from './format.ts'

const STAND_INS = { deepseek: startDeepSeek }
const TURN_LIMIT_MS = 3_600_000

export interface Outcome {
  end: 'completed' | 'error'
  answer: string
  error: { kind: string; message: string } | null
  tools: ToolRun[]
  sends: { conversation: string; text: string; atMs: number }[]
}

function errorOf(reason: TurnEndReason): Outcome['error'] {
  if (reason.kind === 'completed') return null
  if (reason.kind !== 'error') return { kind: reason.kind, message: `The turn ended as ${reason.kind}.` }
  return { kind: faultKindOf(reason.error) ?? reason.error.code.toLowerCase(), message: reason.error.message }
}

/** Nobody is there, so an approval gets the scenario's answer and a question is dismissed. */
async function answerPrompts(panel: Panel, approve: boolean): Promise<void> {
  const dismiss = panel.client.getByRole('button', { name: 'Dismiss all questions' })
  const button = panel.approval(approve ? 'allow' : 'reject').or(dismiss)
  // In one step, because a button that was just answered may go at any moment.
  await button.evaluateAll((found: HTMLElement[]) => found[0]?.click())
}

/**
 * Types one turn into the real side panel, in a fresh profile, against a stand-in site.
 * `afterwards` runs while the browser is still open.
 */
export async function runScenario(
  scenario: Scenario,
  {
    headless = true,
    afterwards,
  }: { headless?: boolean; afterwards?: (outcome: Outcome, panel: Panel) => Promise<void> } = {},
): Promise<Outcome> {
  const site = await STAND_INS[scenario.site](scenario.replies)
  await using cleanUp = new AsyncDisposableStack()
  cleanUp.defer(() => site.close())
  const sidecar = await Sidecar.launch([site], { headless })
  cleanUp.defer(() => sidecar.close())

  await seedWorkspace(sidecar, scenario.files)
  const panel = await sidecar.openPanel()
  await panel.turnOn(SITES[scenario.site].name, 0)
  const number = await panel.send(scenario.prompt)
  const { reason, answer, tools } = await panel.turn(number, {
    meanwhile: () => answerPrompts(panel, scenario.approve),
    timeoutMs: TURN_LIMIT_MS,
  })

  const error = errorOf(reason)
  const sends = site.sends.map(({ conversation, text, atMs }) => ({ conversation, text, atMs }))
  const outcome: Outcome = { end: error ? 'error' : 'completed', answer, error, tools, sends }
  await afterwards?.(outcome, panel)
  return outcome
}
