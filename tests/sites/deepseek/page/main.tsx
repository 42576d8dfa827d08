import type { ReactNode } from 'react'
import { createRoot } from 'react-dom/client'
import { call } from './api.ts'
import { Chat } from './chat.tsx'

function SignIn(): ReactNode {
  const logIn = (): void => void call('users/login', {}).then(() => location.assign('/'))
  return (
    <main>
      <input placeholder="Phone number / email address" />
      <button onClick={logIn}>Log in</button>
    </main>
  )
}

createRoot(document.getElementById('root')!).render(location.pathname === '/sign_in' ? <SignIn /> : <Chat />)
