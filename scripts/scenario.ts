import { readFile } from 'node:fs/promises'
import { messageOf } from '../src/protocol/errors.ts'
import { parseScenario } from '../tests/scenario/format.ts'
import { runScenario } from '../tests/scenario/run.ts'
import { callerPath, refuse } from './command-line.ts'
import { ensureExtension } from './extension.ts'

const [file, ...extra] = process.argv.slice(2)
if (!file || extra.length > 0) refuse('Usage: npm run -s scenario -- FILE.json')

const scenario = await readFile(callerPath(file))
  .then(parseScenario)
  .catch((error: unknown) => refuse(`Cannot read ${file} as a scenario: ${messageOf(error)}`))

await ensureExtension()
console.log(JSON.stringify(await runScenario(scenario)))
