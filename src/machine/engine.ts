/** A disk as an emulator sees it. A method that throws or rejects brings the machine down. */
export interface Disk {
  size: number
  read(offset: number, length: number): Uint8Array | Promise<Uint8Array>
  write(offset: number, data: Uint8Array): void
  /** Makes every earlier write durable. */
  flush(): void
}

/** What an emulated computer is plugged into. */
export interface Devices {
  rootDisk: Disk
  layerDisk: Disk
  /** Bytes from the guest daemon. */
  onDaemonBytes: (bytes: Uint8Array) => void
  /** One whole 9p request. */
  onFileRequest: (message: Uint8Array<ArrayBuffer>) => void
  /** The emulator or the guest's kernel has stopped for good. */
  onCrash: (cause: unknown) => void
}

/** An emulated computer that runs the guest daemon. It begins paused. */
export interface Engine {
  sendToDaemon(bytes: Uint8Array): void
  /** Delivers one whole 9p reply. */
  answerFileRequest(message: Uint8Array): void
  resume(): void
  pause(): void
  destroy(): void
}
