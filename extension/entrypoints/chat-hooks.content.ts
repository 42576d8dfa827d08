import { defineContentScript } from 'wxt/utils/define-content-script'
import { awaitAdoption } from '../../src/content/hooks.ts'

export default defineContentScript({
  registration: 'runtime',
  matches: [],
  world: 'MAIN',
  main: awaitAdoption,
})
