import '../../../src/machine/worker.ts'
