/** Where the host finds the files that the build made for it: the composed rows and the presets. */
export const PACKAGE_ROOT = '/dsh/package'

/** Ports that offer `Files`, `Machine` and `Chat`: all that the sandboxed host can reach. */
export interface HostPorts {
  files: MessagePort
  machine: MessagePort
  chat: MessagePort
}

/** What the host offers the broker. */
export interface Host {
  /** Starts dsh. Rejects with the cause when it cannot. */
  boot(ports: HostPorts): Promise<void>
  /** A port that offers `HostGateway` to one client. */
  attach(client: string): Promise<MessagePort>
  /** Ends the requests and event streams of a client that has gone. */
  detach(client: string): Promise<void>
}

export interface GatewayRequest {
  /** The path and query on the `dsh web` server. */
  path: string
  method: string
  headers: [string, string][]
  body: ArrayBuffer | null
}

export interface GatewayResponse {
  status: number
  headers: [string, string][]
  body: ReadableStream<Uint8Array> | null
}

/** What `dsh web` serves its client over HTTP and WebSockets. The client chooses each `id`. */
export interface HostGateway {
  fetch(id: number, request: GatewayRequest): Promise<GatewayResponse>
  /** Opens an event socket. Each frame arrives on the port as a string, and `null` ends it. */
  listen(id: number, path: string): Promise<MessagePort>
  /** Ends a request or a socket. */
  abort(id: number): Promise<void>
}
