import { startBroker } from '../../../src/offscreen/main.ts'

startBroker({
  storage: new Worker(new URL('./storage.ts', import.meta.url), { type: 'module', name: 'storage' }),
  machine: new Worker(new URL('./machine.ts', import.meta.url), { type: 'module', name: 'machine' }),
})
