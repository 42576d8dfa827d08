import type { ClientServices } from '../../protocol/panel.ts'

/** The sandbox may neither open a window nor download, so the panel follows links for it. */
export function routeLinks(panel: ClientServices): void {
  async function follow(link: HTMLAnchorElement): Promise<void> {
    if (!link.hasAttribute('download')) return panel.openLink(link.href)
    const response = await fetch(link.href)
    if (!response.ok) throw new Error(`The download failed: ${await response.text()}`)
    await panel.download(link.download, await response.blob())
  }

  // The client starts a download by clicking a link that is not in the document, which no listener would see.
  HTMLAnchorElement.prototype.click = function () {
    void follow(this)
  }
  window.addEventListener('click', (event) => {
    const link = event.target instanceof Element && event.target.closest<HTMLAnchorElement>('a[href]')
    if (!link || event.defaultPrevented || link.getAttribute('href')!.startsWith('#')) return
    event.preventDefault()
    void follow(link)
  })
}
