import { useEffect, useState, type ReactNode } from 'react'
import { readQuirks } from './quirks.ts'

const quirks = readQuirks()

const ARROW = 'M8.3125 0.98L15 7.6L13.6 9L9 4.5V15H7V4.5L2.4 9L1 7.6Z'
const SQUARE = 'M2 4.88C2 3.3 3.3 2 4.88 2H11.12C12.7 2 14 3.3 14 4.88V14H2Z'

export interface Draft {
  prompt: string
  thinking_enabled: boolean
  search_enabled: boolean
}

/** A switch whose state outlives the chat and the page. */
function useToggle(key: string, label: string, initial: boolean): [boolean, ReactNode] {
  const [on, setOn] = useState((localStorage.getItem(key) ?? String(initial)) === 'true')
  const flip = (): void => {
    localStorage.setItem(key, String(!on))
    setOn(!on)
  }
  const className = `ds-toggle-button${on ? ' ds-toggle-button--selected' : ''}`
  return [
    on,
    <div key={key} role="button" className={className} aria-pressed={on} onClick={flip}>
      <span>{label}</span>
    </div>,
  ]
}

interface Props {
  generating: boolean
  onSend: (draft: Draft) => void
  onStop: () => void
}

export function Composer({ generating, onSend, onStop }: Props): ReactNode {
  const [text, setText] = useState('')
  const [painted, setPainted] = useState('')
  const [thinking, thinkingToggle] = useToggle('thinking', quirks.chinese ? '深度思考' : 'DeepThink', false)
  const [search, searchToggle] = useToggle('search', quirks.chinese ? '智能搜索' : 'Search', true)
  useEffect(() => {
    if (quirks.enablesOnFrame) requestAnimationFrame(() => setPainted(text))
  }, [text])

  const canSend = !generating && (quirks.enablesOnFrame ? painted : text).trim() !== ''
  const send = (): void => {
    if (!canSend) return
    onSend({ prompt: text, thinking_enabled: thinking, search_enabled: search })
    setText('')
  }
  return (
    <div>
      <textarea
        className="_27c9245 ds-scroll-area"
        placeholder="Message DeepSeek"
        value={text}
        onChange={(event) => setText(event.target.value.slice(0, quirks.composerChars))}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey) return
          event.preventDefault()
          send()
        }}
      />
      {thinkingToggle}
      {searchToggle}
      <div
        role="button"
        className="ds-button ds-button--primary"
        aria-disabled={!generating && !canSend}
        onClick={generating ? onStop : send}
      >
        <svg width="16" height="16" viewBox="0 0 16 16">
          <path d={generating ? SQUARE : ARROW} />
        </svg>
      </div>
    </div>
  )
}
