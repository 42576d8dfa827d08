// Lints the guest daemon and checks its format, with Ruff's WebAssembly build. `--write` formats it instead.
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { type Diagnostic, PositionEncoding, Workspace } from '@astral-sh/ruff-wasm-nodejs'

const settings = {
  'line-length': 110,
  'target-version': 'py313',
  lint: { select: ['E', 'F', 'W', 'B', 'UP', 'SIM', 'RUF', 'ANN', 'C4', 'PIE', 'RET', 'N'] },
}
const ruff = new Workspace(settings, PositionEncoding.Utf16)

function problemsOf(file: string): string[] {
  const source = readFileSync(file, 'utf8')
  const diagnostics: Diagnostic[] = ruff.check(source)
  const problems = diagnostics.map(
    ({ start_location: at, code, message }) => `${file}:${at.row}: ${code} ${message}`,
  )
  return ruff.format(source) === source ? problems : [...problems, `${file}: not formatted`]
}

const files = globSync('container/**/*.py')
if (process.argv.includes('--write')) {
  for (const file of files) writeFileSync(file, ruff.format(readFileSync(file, 'utf8')))
} else {
  for (const problem of files.flatMap(problemsOf)) {
    console.error(problem)
    process.exitCode = 1
  }
}
