import { useEffect, useRef, useState, type ReactNode } from 'react'
import { call, complete } from './api.ts'
import { Composer, type Draft } from './composer.tsx'
import { readQuirks } from './quirks.ts'
import { StreamView } from './stream-view.ts'

const CONVERSATION = '/a/chat/s/'

interface Shown {
  role: string
  content: string
  thinking?: string
  message_id?: number
}

/** Laying out a whole reply of a megabyte at each chunk would freeze the page for a minute. */
const visible = (text: string): string => text.slice(-4000)

function Message({ role, content, thinking }: Shown): ReactNode {
  return (
    <div className="ds-message">
      {thinking && <div className="ds-think-content">{visible(thinking)}</div>}
      {role === 'USER' ? visible(content) : <div className="ds-markdown">{visible(content)}</div>}
    </div>
  )
}

export function Chat(): ReactNode {
  const [messages, setMessages] = useState<Shown[]>([])
  const [generating, setGenerating] = useState(false)
  const [notice, setNotice] = useState<string>()
  const [challenge, setChallenge] = useState<{ pass: () => void }>()
  const session = useRef(location.pathname.split(CONVERSATION)[1])
  const parent = useRef<number>(undefined)

  // The composer is usable before the history has arrived.
  useEffect(() => {
    if (!session.current) return
    call<{ chat_messages: Shown[] }>(`chat/history_messages?chat_session_id=${session.current}`).then(
      ({ chat_messages }) => {
        parent.current = chat_messages.at(-1)?.message_id
        setMessages(chat_messages)
      },
      () => {
        session.current = undefined
        history.replaceState(null, '', '/')
        setNotice('This chat does not exist.')
      },
    )
  }, [])

  async function passChallenge(): Promise<void> {
    await new Promise<void>((pass) => setChallenge({ pass }))
    setChallenge(undefined)
  }

  async function exchange(draft: Draft): Promise<void> {
    const asked = [...messages, { role: 'USER', content: draft.prompt }]
    setMessages(asked)
    if (readQuirks().challengeFirst) await passChallenge()
    if (!session.current) {
      session.current = (
        await call<{ chat_session: { id: string } }>('chat_session/create', {})
      ).chat_session.id
      history.pushState(null, '', CONVERSATION + session.current)
    }
    await call('chat/create_pow_challenge', { target_path: '/api/v0/chat/completion' })
    const body = {
      chat_session_id: session.current,
      parent_message_id: parent.current ?? null,
      model_type: parent.current ? null : 'default',
      ...draft,
      ref_file_ids: [],
      action: null,
      preempt: false,
      page_hidden: document.hidden,
    }
    const view = new StreamView()
    const show = (stream: string): void => {
      view.update(stream)
      setNotice(view.notice)
      if (view.replyId === undefined) return
      parent.current = view.replyId
      setMessages([
        ...asked,
        { role: 'ASSISTANT', content: view.textOf('RESPONSE'), thinking: view.textOf('THINK') },
      ])
    }
    while ((await complete(body, show)) === 'challenged') await passChallenge()
  }

  function send(draft: Draft): void {
    setGenerating(true)
    exchange(draft)
      .catch((error: Error) => setNotice(error.message))
      .finally(() => setGenerating(false))
  }

  function stop(): void {
    void call('chat/stop_stream', { chat_session_id: session.current, message_id: parent.current })
  }

  return (
    <main>
      {messages.map((message, index) => (
        <div key={index} data-virtual-list-item-key={index}>
          <Message {...message} />
        </div>
      ))}
      {notice && <p role="alert">{notice}</p>}
      {/* Vendors leave an empty container in the page between challenges. */}
      <div id="captcha-container">
        {challenge && (
          <div role="dialog">
            <iframe title="Human verification" src="/waf/captcha" width="320" height="120" />
            <button onClick={challenge.pass}>Confirm</button>
          </div>
        )}
      </div>
      <Composer generating={generating} onSend={send} onStop={stop} />
    </main>
  )
}
