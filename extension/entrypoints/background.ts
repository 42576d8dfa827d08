import { defineBackground } from 'wxt/utils/define-background'
import { servePanels } from '../../src/background/panels.ts'
import { serveTabs } from '../../src/background/tabs.ts'

export default defineBackground(() => {
  servePanels()
  serveTabs()
})
