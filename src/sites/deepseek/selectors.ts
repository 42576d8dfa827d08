import type { PageParts } from '../site.ts'

const TOGGLE = 'div.ds-toggle-button'

/** Send and stop are one control, which only its icon tells apart. A wrong click would abort a reply. */
const SEND_ICON = 'path[d^="M8.3125"]'
const STOP_ICON = 'path[d^="M2 4.88"]'

export const parts: PageParts = {
  // The box that edits an earlier message is a textarea of the same class.
  composer: 'textarea.ds-scroll-area:not(.ds-textarea *)',
  send: `div[role=button]:has(${SEND_ICON}):not([aria-disabled=true], [class*="--disabled"])`,
  // Older builds draw the stop icon as a rect.
  stop: `div[role=button]:has(${STOP_ICON}), div[role=button].ds-button--primary:has(rect):not(:has(${SEND_ICON}))`,
  message: '.ds-message',
  // No challenge has been captured on this site, so these are the marks of the common vendors.
  // A reply is left out because the model chooses the class of its code blocks.
  challenge: `:is(${[
    'iframe[src*="captcha" i]',
    'iframe[src*="challenges.cloudflare.com"]',
    '[id*="captcha" i]',
    '[class*="captcha" i]',
    '#cf-overlay',
    'awswaf-captcha',
  ].join()}):not(.ds-message *)`,
  thinking: { selector: TOGGLE, labels: ['DeepThink', '深度思考'] },
  search: { selector: TOGGLE, labels: ['Search', '智能搜索'] },
}
