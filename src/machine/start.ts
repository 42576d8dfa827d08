import type { WorkspaceExport } from '../protocol/files.ts'
import { Guest } from './guest.ts'
import { IMAGE_FILES, manifestSchema, readGzipped, type ReadImage, rootDisk } from './image.ts'
import { type DiskFile, format, isBlank, LayerDisk } from './layer-disk.ts'
import { type NextTurn, V86Engine } from './v86/engine.ts'

/** What differs between the extension's Worker and Node. */
export interface Platform {
  readImage: ReadImage
  /** The file of the layer disk: the same one at every call. */
  layerFile(): Promise<DiskFile>
  nextTurn: NextTurn
}

async function openLayerDisk(platform: Platform): Promise<LayerDisk> {
  const file = await platform.layerFile()
  if (isBlank(file))
    format(file, new Uint8Array(await readGzipped(platform.readImage, IMAGE_FILES.emptyLayers)))
  return new LayerDisk(file)
}

/** Restores the image's snapshot in v86, and mounts the layers and the workspaces. */
export async function startGuest(platform: Platform, workspaceExport: WorkspaceExport): Promise<Guest> {
  const { readImage, nextTurn } = platform
  const [manifest, wasm, snapshot, layerDisk] = await Promise.all([
    readImage(IMAGE_FILES.manifest).then(async (file) => manifestSchema.parse(await file.json())),
    readImage(IMAGE_FILES.emulator).then((file) => file.arrayBuffer()),
    readGzipped(readImage, IMAGE_FILES.snapshot),
    openLayerDisk(platform),
  ])
  return Guest.start({
    imageId: manifest.id,
    disks: { rootDisk: rootDisk(readImage, manifest), layerDisk },
    workspaces: await workspaceExport.mount(),
    async restore(devices) {
      const engine = await V86Engine.create(devices, { wasm, nextTurn })
      await engine.restore(snapshot)
      return engine
    },
  })
}
