import { startPanel } from '../../../src/sidepanel/main.ts'

startPanel()
