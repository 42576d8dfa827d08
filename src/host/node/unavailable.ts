// Stands for modules and members that dsh imports, on paths that the extension's rows do not take.

export function unavailable(): never {
  throw new Error('This part of dsh needs Node.js, and is not available in the browser.')
}

export const constants = {}

export {
  unavailable as default,
  unavailable as createZstdDecompress,
  unavailable as execFile,
  unavailable as watch,
  unavailable as WebSocketServer,
  unavailable as zstdCompress,
  unavailable as zstdDecompress,
  unavailable as zstdDecompressSync,
}
