import type { SessionEvent } from '@deepseek-ai/dsh-session'
import type { FrameLocator, Page } from 'playwright-core'
import { summarise, type Turn } from './turn.ts'
import { until } from './until.ts'

/** The real side panel: the trusted `page`, and dsh's `client` inside it. */
export class Panel {
  readonly page: Page
  readonly client: FrameLocator

  constructor(page: Page) {
    this.page = page
    this.client = page.frameLocator('iframe')
  }

  get composer() {
    return this.client.locator('textarea:enabled:not([readonly])')
  }

  async ready(): Promise<void> {
    await this.page.locator('#status').waitFor({ state: 'detached' })
    await this.composer.waitFor()
  }

  /** Turns a site on through the prompt, as a user does. Without `gapSeconds` the default gap is kept. */
  async turnOn(name: string, gapSeconds?: number): Promise<void> {
    await this.page.getByRole('button', { name: `Turn on ${name}` }).click()
    if (gapSeconds !== undefined) await this.page.getByRole('spinbutton').fill(String(gapSeconds))
    await this.page.getByRole('button', { name: 'Accept and turn on' }).click()
    await this.page.getByRole('button', { name: `${name} is on` }).waitFor()
  }

  /** Calls dsh's API as the client does. */
  call<Value>(method: string, payload: object = {}): Promise<Value> {
    return this.client.locator('body').evaluate(
      async (_body, request) => {
        const response = await fetch(`/api/${request.method}`, {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ type: 'client-request', rpcId: String(Math.random()), ...request }),
        })
        const { result } = await response.json()
        if (!result.ok) throw new Error(JSON.stringify(result.error))
        return result.value
      },
      { method, payload },
    )
  }

  /** A session's summary. Without an id, that of the session that the client shows. */
  async session(id?: string): Promise<{ sessionId: string; running: boolean }> {
    return until('a session', async () => {
      const wanted =
        id ?? (await this.client.locator('body').evaluate(() => localStorage.getItem('dsh.sessions.current')))
      const { items } = await this.call<{ items: { sessionId: string; running: boolean }[] }>('session.list')
      return items.find(({ sessionId }) => wanted?.includes(sessionId))
    })
  }

  /** Picks the oldest session in the sidebar. */
  async openOldestSession(): Promise<void> {
    await this.client.getByRole('button', { name: 'Open sidebar' }).click()
    await this.client.getByRole('treeitem').last().click()
    await this.client.getByRole('button', { name: 'Collapse sidebar' }).click()
  }

  /** dsh's whole log of a session. */
  async events(sessionId?: string): Promise<SessionEvent[]> {
    const { events } = await this.call<{ events: { event: SessionEvent }[] }>('session.history', {
      sessionId: sessionId ?? (await this.session()).sessionId,
      maxMessages: 1_000_000,
    })
    return events.map(({ event }) => event)
  }

  /** Types a task into the composer and sends it. Returns the number that its turn will have. */
  async send(text: string): Promise<number> {
    const earlier = (await this.events()).filter((event) => event.type === 'turn/start').length
    await this.composer.fill(text)
    await this.composer.press('Enter')
    return earlier + 1
  }

  /** Waits for a turn to end. `meanwhile` is called over and over until it has. */
  async turn(
    number: number,
    {
      sessionId,
      meanwhile,
      timeoutMs = 200_000,
    }: { sessionId?: string; meanwhile?: () => Promise<void>; timeoutMs?: number } = {},
  ): Promise<Turn> {
    const id = sessionId ?? (await this.session()).sessionId
    const ended = async () => {
      await meanwhile?.()
      // The log can be long, so it is read only once the session is at rest.
      return !(await this.session(id)).running && summarise(await this.events(id), number)
    }
    return until(`turn ${number} to end`, ended, timeoutMs)
  }

  async ask(text: string): Promise<Turn> {
    return this.turn(await this.send(text))
  }

  /** The button that answers a pending approval. */
  approval(answer: 'allow' | 'reject') {
    return this.client.getByRole('button', {
      name: answer === 'allow' ? 'Allow once' : 'Reject',
      exact: true,
    })
  }
}
