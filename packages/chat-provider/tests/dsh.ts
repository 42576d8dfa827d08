import { Context } from '@deepseek-ai/cordis'
import AgentRegistry from '@deepseek-ai/dsh-agent'
import AgentLoop from '@deepseek-ai/dsh-agent-loop'
import Compaction from '@deepseek-ai/dsh-compaction-basic'
import LlmRuntime, { createUserMessage } from '@deepseek-ai/dsh-llm'
import * as retry from '@deepseek-ai/dsh-llm-retry'
import SessionStore, { type SessionEvent, SessionId } from '@deepseek-ai/dsh-session'
import SystemPrompt from '@deepseek-ai/dsh-system-prompt'
import TokenMeter from '@deepseek-ai/dsh-token-meter'
import ToolRuntime, { defineTool } from '@deepseek-ai/dsh-tools'
import * as provider from '../src/index.ts'
import { DIALECTS } from '../src/prompt/dialects.ts'
import { textOf } from '../src/prompt/transcript.ts'
import type { FakeChat } from './fake-chat.ts'

/** Calls to `echo`, as DeepSeek writes them. */
export const echoCalls = (...texts: string[]) =>
  DIALECTS.tokens.write(texts.map((text) => ({ name: 'echo', arguments: JSON.stringify({ text }) })))

export const echoTool = (name: string, run: (text: string) => string) =>
  defineTool({
    name,
    description: `The ${name} tool.`,
    parameters: {
      text: { type: 'string', required: true },
      description: { type: 'string', required: true },
    },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    execute: async ({ text }) => run(text),
  })

/** dsh's real agent loop, retry and compaction around the provider. `seed` is the log of an earlier run. */
export async function startDsh(
  chat: FakeChat,
  { id = 'session', seed = [] as readonly SessionEvent[] } = {},
) {
  const ctx = new Context()
  ctx.provide('chat', chat)
  await ctx.plugin(LlmRuntime)
  await ctx.plugin(SessionStore)
  await ctx.plugin(SystemPrompt, { persona: 'You are a careful engineer.' })
  await ctx.plugin(ToolRuntime, {})
  await ctx.plugin(AgentRegistry)
  await ctx.plugin(AgentLoop, { agents: [] })
  await ctx.plugin(retry)
  await ctx.plugin(TokenMeter)
  await ctx.plugin(Compaction, {})
  await ctx.plugin(provider)

  const ran: string[] = []
  ctx.tools.register(
    echoTool('echo', (text) => {
      ran.push(text)
      return `echoed ${text}`
    }),
  )
  const { agent } = await ctx.agents.create({
    sessionId: SessionId(id),
    seed: JSON.parse(JSON.stringify(seed)) as SessionEvent[],
    agentOptions: { provider: 'deepseek-tab', model: 'deepseek-chat' },
  })
  const events = <T extends SessionEvent['type']>(type: T) =>
    agent.session.events.filter((event): event is SessionEvent<T> & SessionEvent => event.type === type)

  /** Runs one turn, and gives how it ended. */
  async function say(text: string) {
    agent.followup(createUserMessage({ content: [{ type: 'text', text }], source: { kind: 'user' } }))
    await agent.whenIdle()
    return events('turn/end').at(-1)?.data.reason
  }
  const lastAnswer = () => textOf(events('assistant/message').at(-1)?.data.message.content ?? [])
  const streamedText = () =>
    events('assistant/chunk')
      .map(({ data: { chunk } }) => (chunk.type === 'text-delta' ? chunk.text : ''))
      .join('')

  return { ctx, agent, ran, events, say, lastAnswer, streamedText }
}
