import { startHostWorker } from '../../../src/host/frame.ts'

void startHostWorker()
