import { browser } from 'wxt/browser'
import { messageOf } from '../protocol/errors.ts'
import { MAX_GAP_MS, type Broker, type SiteState } from '../protocol/panel.ts'
import { SITES } from '../sites/index.ts'

/** One site's button in the bar, and the prompt in which the user turns the site on or off. */
export class SiteControl {
  readonly element: HTMLElement
  private readonly broker: Promise<Broker>
  private readonly dialog: HTMLDialogElement
  private readonly gap: HTMLInputElement
  private state: SiteState

  constructor(template: HTMLTemplateElement, state: SiteState, broker: Promise<Broker>) {
    this.element = template.content.firstElementChild!.cloneNode(true) as HTMLElement
    this.broker = broker
    this.state = state
    this.dialog = this.element.querySelector('dialog')!
    this.gap = Object.assign(this.element.querySelector('input')!, { max: String(MAX_GAP_MS / 1000) })

    const { name, origin } = SITES[state.site]
    this.fill('name', name)
    this.fill('host', new URL(origin).host)
    this.dialog.ariaLabel = `Use ${name} as the model`
    this.element.querySelector('button')!.addEventListener('click', () => this.open())
    this.dialog.addEventListener('submit', (event) => {
      event.preventDefault()
      this.run(this.turnOn())
    })
    this.dialog.querySelector('[name=off]')!.addEventListener('click', () => this.run(this.turnOff()))
    this.dialog.addEventListener('cancel', () => {
      if (this.state.requested) this.run(this.turnOff())
    })
    browser.permissions.onRemoved.addListener(() => this.run(this.followPermission()))
    this.run(this.followPermission())
  }

  show(state: SiteState): void {
    // Another panel may have answered, or the waiting turn may have been stopped.
    if (this.state.requested && !state.requested) this.dialog.close()
    this.state = state
    this.element.dataset.enabled = String(state.enabled)
    if (state.requested) this.open()
  }

  private get permission(): { origins: string[] } {
    return { origins: [SITES[this.state.site].matches] }
  }

  private open(): void {
    if (this.dialog.open) return
    this.gap.valueAsNumber = this.state.gapMs / 1000
    this.fill('problem', '')
    this.dialog.showModal()
  }

  private async turnOn(): Promise<void> {
    if (!(await browser.permissions.request(this.permission))) {
      throw new Error('The browser did not give access to the site, so it stays off.')
    }
    await this.save(true, Math.round(this.gap.valueAsNumber * 1000))
  }

  private async turnOff(): Promise<void> {
    await this.save(false, this.state.gapMs)
    await browser.permissions.remove(this.permission)
  }

  /** The user can also take the site's permission away in the browser's own settings. */
  private async followPermission(): Promise<void> {
    if (this.state.enabled && !(await browser.permissions.contains(this.permission))) {
      await this.save(false, this.state.gapMs)
    }
  }

  private async save(enabled: boolean, gapMs: number): Promise<void> {
    await (await this.broker).setSite(this.state.site, { enabled, gapMs })
    this.dialog.close()
  }

  private run(action: Promise<void>): void {
    action.catch((error: unknown) => this.fill('problem', messageOf(error)))
  }

  private fill(field: string, text: string): void {
    for (const slot of this.element.querySelectorAll(`[data-field=${field}]`)) slot.textContent = text
  }
}
