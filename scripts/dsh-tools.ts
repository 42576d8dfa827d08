import { Context } from '@deepseek-ai/cordis'
import type { ToolSchema } from '@deepseek-ai/dsh-llm'
import SystemPrompt from '@deepseek-ai/dsh-system-prompt'
import * as bashTool from '@deepseek-ai/dsh-tool-bash'
import * as fileTools from '@deepseek-ai/dsh-tool-fs'
import ToolRuntime from '@deepseek-ai/dsh-tools'

/** The schemas that dsh's own plugins register for `bash`, `read`, `write` and `edit` on a confining machine. */
export async function coreToolSchemas(): Promise<ToolSchema[]> {
  const ctx = new Context()
  // Registering a tool asks no more of these services than whether they confine.
  for (const service of ['shell', 'shellEnv', 'fs', 'sandboxPolicy']) {
    ctx.provide(service, { sandboxMode: 'workspace-write' })
  }
  await ctx.plugin(SystemPrompt, {})
  await ctx.plugin(ToolRuntime, {})
  await ctx.plugin(bashTool, {})
  await ctx.plugin(fileTools, {})
  return (await ctx.systemPrompt.assemble()).tools
}
