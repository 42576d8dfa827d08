import type { Context } from '@deepseek-ai/cordis'
import type {} from '@deepseek-ai/dsh-session'
import type {} from '@deepseek-ai/dsh-system-prompt'
import type {} from '../machine-link.ts'

const DESCRIPTION = [
  "You run in the side panel of the user's browser.",
  'Commands run as root on an emulated 32-bit (i386) Debian machine, tens of times slower than a real one;',
  'Node, npm and pip take seconds to start.',
  'It has bash, coreutils, git, Python 3, pip, Node, npm, ripgrep and curl.',
  "It has no network and no access to the user's computer, so nothing can be downloaded or installed from a registry.",
].join(' ')

export const inject = ['machine', 'systemPrompt']

export function apply(ctx: Context): void {
  ctx.systemPrompt.section({ name: 'sidecar:machine', order: -98, text: DESCRIPTION })
  ctx.on('session/event', ({ header: { cwd } }, event) => {
    if (event.type !== 'turn/start' || cwd === undefined) return
    // The first command meets the same failure, and reports it to the model.
    ctx.machine.remote.warm(cwd).catch((error: unknown) => ctx.logger.warn(error))
  })
}
