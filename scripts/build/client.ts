import { injectBootManifest, orderByModuleGraph } from '@deepseek-ai/dsh-client-modules'
import { parseHTML } from 'linkedom'
import { readFileSync } from 'node:fs'
import { copyOf, type PackagedFile } from './files.ts'
import { dshPath, manifestOf, packagesAmong, SCOPE } from './packages.ts'
import { liveNames, sidecarRows } from './rows.ts'

/** Rows whose host half is replaced, and whose client half is still needed. */
const CLIENT_ONLY = [`${SCOPE}dsh-client-modules`, `${SCOPE}dsh-client-connection`]

const bundleUrl = (name: string): string => `/dsh/client/${name.replace(SCOPE, '')}.js`

function bundleOf(name: string): PackagedFile {
  const entry = manifestOf(name).exports!['./client']!
  return {
    absoluteSrc: dshPath(name, typeof entry === 'string' ? entry : entry.default),
    relativeDest: bundleUrl(name).slice(1),
  }
}

/** The published client's files as they are, and what its page would load, in order. */
export function clientPackage(): { files: PackagedFile[]; page: typeof DSH_CLIENT_PAGE } {
  const names = packagesAmong([...CLIENT_ONLY, ...liveNames(sidecarRows())]).filter(
    (name) => manifestOf(name).dsh?.client?.platform === 'web',
  )
  const entries = orderByModuleGraph(
    names.map((id) => {
      const { platform: _, ...declared } = manifestOf(id).dsh!.client!
      return { id, url: bundleUrl(id), rev: '0', ...declared }
    }),
  )
  const html = readFileSync(dshPath('dsh-web-frontend', 'dist/index.html'), 'utf8')
  const { document } = parseHTML(injectBootManifest(html, { rev: '0', entries }))
  const addresses = (selector: string, attribute: string): string[] =>
    [...document.querySelectorAll(selector)].map((element) => element.getAttribute(attribute)!)

  const files = [...copyOf(dshPath('dsh-web-frontend', 'dist/assets'), 'assets'), ...names.map(bundleOf)]
  // The sandbox's CSP allows no inline script, so each becomes a file.
  document.querySelectorAll('script:not([src])').forEach((script, index) => {
    const relativeDest = `dsh/client/inline-${index}.js`
    files.push({ relativeDest, contents: script.textContent })
    script.setAttribute('src', `/${relativeDest}`)
  })
  return {
    files,
    page: {
      styles: addresses('link[rel=stylesheet]', 'href'),
      scripts: [...addresses('script:not([type=module])', 'src'), bundleUrl(`${SCOPE}dsh-client-connection`)],
      main: addresses('script[type=module]', 'src')[0]!,
    },
  }
}
