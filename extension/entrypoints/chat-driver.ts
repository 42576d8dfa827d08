import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script'
import { offerPage } from '../../src/content/driver.ts'

// Unlisted: the service worker registers it, and WXT's content-script wrapper would announce itself to the page.
export default defineUnlistedScript(offerPage)
