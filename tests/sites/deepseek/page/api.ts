const BAD_TOKEN = 40003
const NETWORK_RETRIES = 3
const RETRY_DELAY_MS = 300

interface Envelope<Data> {
  code: number
  data: { biz_code: number; biz_msg: string; biz_data: Data } | null
}

function request(route: string, body?: object, onText?: (text: string) => void): Promise<XMLHttpRequest> {
  return new Promise((resolve) => {
    const xhr = new XMLHttpRequest()
    xhr.open(body ? 'POST' : 'GET', `/api/v0/${route}`)
    xhr.setRequestHeader('content-type', 'application/json')
    xhr.onprogress = () => onText?.(xhr.responseText)
    xhr.onloadend = () => resolve(xhr)
    xhr.send(body && JSON.stringify(body))
  })
}

function unwrap<Data>(xhr: XMLHttpRequest): Data {
  const { code, data } = JSON.parse(xhr.responseText) as Envelope<Data>
  if (code === BAD_TOKEN) location.assign('/sign_in')
  if (data?.biz_code !== 0) throw new Error(data?.biz_msg ?? 'Please log in.')
  return data.biz_data
}

export async function call<Data>(route: string, body?: object): Promise<Data> {
  return unwrap(await request(route, body))
}

/** Asks for a reply, and hands over all of the stream so far as it grows. Throws on a JSON refusal. */
export async function complete(body: object, onText: (text: string) => void): Promise<'done' | 'challenged'> {
  for (let retries = 0; ; retries++) {
    let started = false
    const xhr = await request('chat/completion', body, (text) => {
      started ||= text !== ''
      onText(text)
    })
    if (xhr.getResponseHeader('x-amzn-waf-action') === 'captcha') return 'challenged'
    if (xhr.getResponseHeader('content-type') === 'application/json') unwrap(xhr)
    if (xhr.status === 200) return 'done'
    if (started || retries === NETWORK_RETRIES) throw new Error('Network error.')
    await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS))
  }
}
