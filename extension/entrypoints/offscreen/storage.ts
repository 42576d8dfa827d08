import '../../../src/storage/worker.ts'
