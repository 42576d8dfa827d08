import { holdForLife, whenReleased } from '../protocol/locks.ts'
import { BROKER_LOCK, type Broker, type Panel } from '../protocol/panel.ts'
import { connect } from '../protocol/rpc.ts'

/**
 * Connects to the broker through the service worker, which starts it if need be.
 * Should the broker ever end, the panel reloads and so starts another.
 */
export async function connectBroker(panel: Panel): Promise<Broker> {
  const id = `panel-${crypto.randomUUID()}`
  const [registration] = await Promise.all([navigator.serviceWorker.ready, holdForLife(id)])
  const channel = new MessageChannel()
  const outcome = new MessageChannel()
  registration.active!.postMessage(id, [channel.port2, outcome.port2])
  const failure = await new Promise<string | null>((resolve) => {
    outcome.port1.onmessage = ({ data }: MessageEvent<string | null>) => resolve(data)
  })
  if (failure !== null) throw new Error(failure)

  // The broker holds its lock by the time it says anything.
  channel.port1.addEventListener(
    'message',
    () => void whenReleased(BROKER_LOCK).then(() => location.reload()),
    {
      once: true,
    },
  )
  return connect<Broker>(channel.port1, panel)
}
