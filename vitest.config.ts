import { defineConfig } from 'vitest/config'

const slow = { testTimeout: 240_000, hookTimeout: 240_000, fileParallelism: false }

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{src,packages,container,scripts}/**/*.test.ts'],
          testTimeout: 60_000,
        },
      },
      { test: { name: 'machine', include: ['tests/machine/**/*.test.ts'], ...slow } },
      {
        test: {
          name: 'e2e',
          include: ['tests/e2e/**/*.test.ts'],
          expect: { poll: { timeout: 30_000 } },
          ...slow,
        },
      },
    ],
  },
})
