import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script'
import { awaitAdoption } from '../../src/content/hooks.ts'

export default defineUnlistedScript(awaitAdoption)
