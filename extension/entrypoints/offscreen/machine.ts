import { connect, offer } from '../../../src/protocol/rpc.ts'
import { creatorPort } from '../../../src/protocol/worker.ts'

// This build has no machine: every call to it fails.
void creatorPort().then((port) => connect(port, { open: async () => offer({}) }))
