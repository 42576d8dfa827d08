import { bash, edit, read } from '../support/calls.ts'
import type { Scenario } from './format.ts'

/** A Python project with a failing test, and the replies of a model that fixes it and commits. */
export const FAILING_TEST: Scenario = {
  site: 'deepseek',
  prompt: 'The test in this project fails. Fix it and commit.',
  approve: false,
  files: {
    '.gitignore': '__pycache__/\n',
    'stats.py': 'def mean(values):\n    return sum(values) // len(values)\n',
    'test_stats.py': [
      'import unittest',
      'from stats import mean',
      '',
      'class MeanTest(unittest.TestCase):',
      '    def test_mean(self):',
      '        self.assertEqual(mean([1, 2]), 1.5)',
      '',
    ].join('\n'),
  },
  replies: [
    {
      thinking: 'I should see the failure before I change anything.',
      text: 'I will run the test and read the code.',
      calls: [
        bash('git init -q && git add . && git commit -qm "Add stats" && python3 -m unittest', {
          description: 'Run the test',
        }),
        read('stats.py'),
      ],
    },
    {
      thinking: 'Floor division drops the half.',
      calls: [edit('stats.py', '//', '/')],
    },
    {
      calls: [
        bash('python3 -m unittest && git commit -qam "Fix the mean" && git log --format=%s', {
          description: 'Test and commit',
        }),
      ],
    },
    {
      text: '`mean` used floor division. It now divides exactly, the test passes, and the fix is committed.',
    },
  ],
}
