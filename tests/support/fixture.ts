import { onTestFinished } from 'vitest'
import { startDeepSeek, type Reply } from '../sites/deepseek/index.ts'
import { Sidecar } from './sidecar.ts'
import { seedWorkspace } from './stored-files.ts'

interface Options {
  files?: Record<string, string>
  /** False leaves DeepSeek off. */
  turnOn?: boolean
}

/** A fresh browser with the panel open and DeepSeek's stand-in turned on, with no gap. */
export async function openSidecar({ files, turnOn = true }: Options = {}) {
  const site = await startDeepSeek()
  const sidecar = await Sidecar.launch([site])
  const close = async () => {
    await sidecar.close()
    await site.close()
  }
  try {
    if (files) await seedWorkspace(sidecar, files)
    const panel = await sidecar.openPanel()
    if (turnOn) await panel.turnOn('DeepSeek', 0)
    /** One turn in which the model makes each of these calls in a step of its own. Returns what they gave. */
    const run = async (...calls: NonNullable<Reply['calls']>) => {
      site.script(...calls.map((call) => ({ calls: [call] })), { text: 'Done.' })
      return (await panel.ask('Go on.')).tools
    }
    return { site, sidecar, panel, run, close }
  } catch (error) {
    await close()
    throw error
  }
}

export type Opened = Awaited<ReturnType<typeof openSidecar>>

/** The same, closed when the running test ends. */
export async function openForTest(options?: Options): Promise<Opened> {
  const opened = await openSidecar(options)
  onTestFinished(opened.close)
  return opened
}
