import type { Toggle } from '../sites/site.ts'

/** Vendors keep a challenge's container in the page at no size, and its badge at a small one. */
const MIN_CHALLENGE_PX = 64

export function find<Found extends HTMLElement>(selector: string): Found | undefined {
  return document.querySelector<Found>(selector) ?? undefined
}

export function findToggle({ selector, labels }: Toggle): HTMLElement | undefined {
  const toggles = [...document.querySelectorAll<HTMLElement>(selector)]
  return toggles.find((toggle) => labels.some((label) => toggle.textContent.includes(label)))
}

export function showsChallenge(selector: string): boolean {
  return [...document.querySelectorAll(selector)].some((element) => {
    const { width, height, right, bottom } = element.getBoundingClientRect()
    return (
      Math.min(width, height, right, bottom) >= MIN_CHALLENGE_PX &&
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true })
    )
  })
}

/** React watches `value` in the page's world only, so from this one the change looks like the user's. */
export function type(composer: HTMLTextAreaElement, text: string): void {
  composer.value = text
  composer.dispatchEvent(new InputEvent('input', { bubbles: true, inputType: 'insertText' }))
}

/** Resolves with the probe's first truthy result, trying at each change of the page. It uses no timer. */
export function until<Result>(probe: () => Result | undefined | false, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const observer = new MutationObserver(attempt)
    function attempt(): void {
      const result = signal.aborted ? undefined : probe()
      if (!result && !signal.aborted) return
      observer.disconnect()
      signal.removeEventListener('abort', attempt)
      if (result) resolve(result)
      else reject(signal.reason)
    }
    observer.observe(document, { subtree: true, childList: true, attributes: true })
    signal.addEventListener('abort', attempt)
    attempt()
  })
}
