import { z } from 'zod'
import { checked } from '../protocol/checked.ts'
import { CodedError } from '../protocol/errors.ts'
import type { Machine } from '../protocol/machine.ts'
import { offer } from '../protocol/rpc.ts'
import { commandSchema, workspaceSchema } from './arguments.ts'
import { guestFiles } from './files.ts'
import type { Guest } from './guest.ts'
import { failure, Process } from './process.ts'

const MAX_COMMANDS = 256

const idSchema = z.string().max(256)
const stdinSchema = z.instanceof(ReadableStream<Uint8Array>).optional()

/** The machine as the host sees it. It starts a guest at first need, and again after one has crashed. */
export function createMachine(start: () => Promise<Guest>, syncWorkspaces: () => Promise<void>): Machine {
  const processes = new Map<string, Promise<Process>>()
  let current: Promise<Guest> | undefined

  async function guest(): Promise<Guest> {
    const starting = (current ??= start())
    const forget = () => {
      if (current === starting) current = undefined
    }
    starting.catch(forget)
    const started = await starting
    if (!started.stopped) return started
    forget()
    return guest()
  }

  return {
    async warm(workspace) {
      const request = { type: 'warm', workspace: checked(workspaceSchema, workspace) } as const
      await (await guest()).call(request)
    },

    async spawn(id, command, stdin) {
      const setup = { command: checked(commandSchema, command), stdin: checked(stdinSchema, stdin) }
      if (processes.has(checked(idSchema, id)))
        throw new CodedError('EEXIST', `Command ${id} is still running.`)
      if (processes.size >= MAX_COMMANDS) {
        throw new CodedError('EAGAIN', `The machine runs at most ${MAX_COMMANDS} commands at once.`)
      }
      const starting = guest().then((started) => new Process({ ...setup, guest: started, syncWorkspaces }))
      processes.set(id, starting)
      try {
        const { events, gone } = await starting
        void gone.then(() => processes.delete(id))
        return events
      } catch (cause) {
        processes.delete(id)
        return new ReadableStream({
          start(controller) {
            controller.enqueue(failure(cause))
            controller.close()
          },
        })
      }
    },

    async terminate(id) {
      // A command whose machine did not start has reported that itself.
      const process = await processes.get(id)?.catch(() => undefined)
      process?.terminate()
    },

    async files(workspace) {
      return offer(guestFiles(checked(workspaceSchema, workspace), guest, syncWorkspaces))
    },
  }
}
