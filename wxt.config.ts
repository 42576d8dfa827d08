import { defineConfig } from 'wxt'
import { ensureImage } from './container/build.ts'
import { MANIFEST_KEY } from './extension/identity.ts'
import { clientPackage } from './scripts/build/client.ts'
import { copyOf } from './scripts/build/files.ts'
import { hostFiles } from './scripts/build/host.ts'
import { dshPath } from './scripts/build/packages.ts'
import { markBuild } from './scripts/build/unpacked.ts'
import { SITES } from './src/sites/index.ts'

/** The host and the client can load the package's files, and reach nothing else. */
const SANDBOX_CSP = [
  'sandbox allow-scripts allow-forms',
  "default-src 'none'",
  "script-src 'self' 'unsafe-eval' blob:",
  'worker-src blob:',
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self' data:",
  "img-src 'self' blob: data:",
  'connect-src blob: data:',
  "form-action 'none'",
  "base-uri 'none'",
]

/** `frame-src` keeps a sandboxed frame from navigating itself out. */
const TRUSTED_CSP = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "object-src 'none'",
  "frame-src 'self'",
]

const client = clientPackage()

export default defineConfig({
  srcDir: 'extension',
  publicDir: 'extension/public',
  imports: false,
  modules: ['@wxt-dev/webextension-polyfill'],
  zip: { artifactTemplate: 'dsh-sidecar-{{version}}-{{browser}}.zip' },
  vite: () => ({
    define: { DSH_CLIENT_PAGE: JSON.stringify(client.page) },
    // v86 loads these only when it runs under Node.
    worker: { format: 'es', rolldownOptions: { external: [/^node:/, 'crypto', 'fs', 'perf_hooks'] } },
  }),
  manifest: ({ mode }) => ({
    name: 'DSH Sidecar',
    description:
      'A coding agent in the side panel, with its own Linux machine. Unofficial; built on DeepSeek Harness.',
    // The store assigns its own id, and refuses a package that has a key.
    ...(mode !== 'store' && { key: MANIFEST_KEY }),
    minimum_chrome_version: '134',
    action: { default_title: 'Open DSH Sidecar' },
    permissions: ['offscreen', 'scripting', 'sidePanel', 'unlimitedStorage'],
    optional_host_permissions: Object.values(SITES).map((site) => site.matches),
    externally_connectable: { ids: [] },
    content_security_policy: { extension_pages: TRUSTED_CSP.join('; '), sandbox: SANDBOX_CSP.join('; ') },
  }),
  hooks: {
    'build:manifestGenerated'({ config }, manifest) {
      if (config.mode === 'store') return
      Object.assign(manifest, { version_name: manifest.version }, markBuild(config.outDir, Date.now()))
    },
    async 'build:publicAssets'(_wxt, files) {
      files.push({ absoluteSrc: dshPath('dsh', 'LICENSE'), relativeDest: 'dsh/LICENSE' })
      files.push(...client.files, ...(await hostFiles()), ...copyOf(await ensureImage(), 'machine'))
    },
  },
})
