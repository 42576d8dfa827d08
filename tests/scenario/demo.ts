import { FAILING_TEST } from './failing-test.ts'
import { runScenario } from './run.ts'

const LINGER_MS = 15_000

/** Plays a scripted model against the real extension, and prints what happened. */
export async function runDemo({ headless }: { headless: boolean }): Promise<void> {
  console.log(
    `The chat site is a scripted stand-in; dsh and the machine are real.\n\n> ${FAILING_TEST.prompt}`,
  )
  await runScenario(FAILING_TEST, {
    headless,
    async afterwards({ tools, answer, error }, panel) {
      for (const { name, text, ms } of tools) console.log(`\n[${name}, ${ms} ms]\n${text.trim()}`)
      console.log(`\n${error?.message ?? answer}`)
      if (error || tools.some((tool) => tool.isError)) process.exitCode = 1
      if (headless) return
      console.log(`\nThe browser closes in ${LINGER_MS / 1000} s.`)
      await panel.page.waitForEvent('close', { timeout: LINGER_MS }).catch(() => {})
    },
  })
}
