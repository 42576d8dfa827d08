import { defineContentScript } from 'wxt/utils/define-content-script'
import { offerPage } from '../../src/content/driver.ts'

// The service worker registers it for each site that is on. Naming a site here would make its permission required.
export default defineContentScript({ registration: 'runtime', matches: [], main: offerPage })
