import { createHash, createPublicKey } from 'node:crypto'
import { once } from 'node:events'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { createServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { build } from 'esbuild'
import { generate } from 'selfsigned'

export interface Served {
  host: string
  port: number
  /** The hash of the certificate's public key, as Chromium's `--ignore-certificate-errors-spki-list` takes it. */
  spki: string
  close(): Promise<void>
}

/** Serves on a free loopback port, with a new certificate for `host`. */
export async function serveAs(
  host: string,
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<Served> {
  const { cert, private: key } = await generate([{ name: 'commonName', value: host }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: host }] }],
  })
  const server = createServer({ cert, key }, (request, response) => {
    handle(request, response).catch((error: unknown) => {
      console.error(`The stand-in for ${host} failed on ${request.url}:`, error)
      response.destroy()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' })
  return {
    host,
    port: (server.address() as AddressInfo).port,
    spki: createHash('sha256').update(publicKey).digest('base64'),
    async close() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
}

/** A page's script, bundled with the production build of its framework. */
export async function bundlePage(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    jsx: 'automatic',
  })
  return outputFiles[0]!.text
}
