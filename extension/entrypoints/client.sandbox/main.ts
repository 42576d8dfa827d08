import { startClient } from '../../../src/sidepanel/client/main.ts'

void startClient()
