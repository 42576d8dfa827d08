// Prints the figures of docs/machine.md: `node tests/machine/measure.ts`.
import { Rig } from './rig.ts'

const CASES: [name: string, script: string, runs: number][] = [
  ['restore and first command', 'echo hi', 1],
  ["bash -c 'echo hi'", 'echo hi', 41],
  ['write a file in the layer', 'echo hi >/tmp/file', 21],
  ['write a file in the workspace', 'echo hi >file', 21],
  ['stat it 1,000 times', 'for n in {1..1000}; do [ -e file ]; done', 3],
  ['10 MB of output', 'head -c 10000000 /dev/zero', 3],
  ['git commit', 'git init -q; echo $RANDOM >>file; git add .; git commit -qm change', 5],
  ["python3 -c 'print(1)'", "python3 -c 'print(1)'", 7],
  ['node -e 1', 'node -e 1', 3],
  ['npm --version', 'npm --version', 1],
]

using rig = await Rig.create()
for (const [name, script, runs] of CASES) {
  const times: number[] = []
  for (let run = 0; run < runs; run++) {
    const start = performance.now()
    await rig.output(script)
    times.push(Math.round(performance.now() - start))
  }
  console.log(`${name}: first ${times[0]} ms, median ${times.sort((a, b) => a - b)[runs >> 1]} ms`)
}
