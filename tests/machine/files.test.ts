import { constants } from 'node:fs'
import { afterAll, describe, expect, test } from 'vitest'
import { readText, Rig, WORKSPACE, writeText } from './rig.ts'

const rig = await Rig.create()
afterAll(() => rig[Symbol.dispose]())
const { storage } = rig

describe('the workspace in the guest', () => {
  test("shows the host's writes at once, and the reverse", async () => {
    const path = `${WORKSPACE}/说明 文件.txt`
    await rig.output('[ ! -e "说明 文件.txt" ]')
    for (const text of ['one', 'two', 'a longer one', '短']) {
      await writeText(storage, path, text)
      expect(await rig.output('cat 说明*; printf + >>"说明 文件.txt"')).toBe(text)
      expect(await readText(storage, path)).toBe(`${text}+`)
    }
  })

  test('shows a file that the host replaced by a rename, even while the old one is open', async () => {
    await writeText(storage, `${WORKSPACE}/edited`, 'old\n')
    const shell = await rig.start(
      'exec 3<edited; cat edited; until [ -e go ]; do sleep 0.1; done; cat edited',
    )
    await shell.printed('old')
    await writeText(storage, `${WORKSPACE}/edited.new`, 'new\n')
    await storage.rename(`${WORKSPACE}/edited.new`, `${WORKSPACE}/edited`)
    await writeText(storage, `${WORKSPACE}/go`, '')
    expect((await shell.gone()).stdout).toBe('old\nnew\n')
  })

  test('keeps modes, times, symlinks and hard links', async () => {
    const script = `printf '#!/bin/sh\necho ran' >tool; chmod 751 tool; touch -d @1000000000 tool
      ln -s tool soft; ln tool hard; ./soft; readlink soft; stat -c '%a %h %Y' hard`
    expect(await rig.output(script)).toBe('ran\ntool\n751 2 1000000000\n')
    expect(await storage.stat(`${WORKSPACE}/soft`)).toMatchObject({ mode: 0o100751, nlink: 2 })
  })

  test('keeps a file open through a rename and an unlink', async () => {
    const script = `exec 3>open 4<open; echo a >&3; mv open moved; echo b >&3; cat moved; rm moved; echo c >&3; cat <&4`
    expect(await rig.output(script)).toBe('a\nb\na\nb\nc\n')
  })

  test('holds a temporary file that has no name', async () => {
    const python = `import os, tempfile
with tempfile.TemporaryFile(dir=".") as f: f.write(b"abcdef"); f.truncate(3); print(os.fstat(f.fileno()).st_size)`
    expect(await rig.output(`python3 -c '${python}'`)).toBe('3\n')
  })

  test('takes an archive whose files have other owners', async () => {
    const script = `mkdir -p /tmp/packed/d; echo x >/tmp/packed/d/f; chown -R 1000:1000 /tmp/packed
      tar -C /tmp -c packed | tar -x; cp -a /tmp/packed copied; cat packed/d/f copied/d/f; rm -r packed copied`
    expect(await rig.output(script)).toBe('x\nx\n')
  })

  test('holds a git repository, with no set-up', async () => {
    const script = `git init -q repo; cd repo; echo 1 >a; ln -s a b; git add .; git commit -qm first
      git switch -qc side; echo 2 >c; git add c; git commit -qm second; git gc -q; git fsck
      git status --short; git log --format=%s%d`
    expect(await rig.output(script)).toBe('second (HEAD -> side)\nfirst (main)\n')
  })

  test.each(['delete', 'wal'])('holds an SQLite database in %s mode', async (journal) => {
    const python = (code: string) =>
      `python3 -c 'import sqlite3; db = sqlite3.connect("${journal}.db", autocommit=True); ${code}'`
    const fill = `db.executescript("pragma journal_mode=${journal}; create table t(n); insert into t values (1), (2)")`
    const read = 'print(db.execute("select sum(n), * from t, pragma_integrity_check").fetchone()[::2])'
    expect(await rig.output(`${python(fill)}; ${python(read)}`)).toBe("(3, 'ok')\n")
  })

  test('is found again after the host has removed it and made it anew', async () => {
    const workspace = '/workspace/again'
    for (const name of ['first', 'second']) {
      await storage.mkdir(workspace, 0o755, false)
      await writeText(storage, `${workspace}/${name}`, '')
      expect(await rig.output('ls', { workspace })).toBe(`${name}\n`)
      await storage.remove(workspace, true)
    }
  })
})

describe("the machine's own files", () => {
  test('are the ones that commands see', async () => {
    const files = await rig.files()
    await files.mkdir('/tmp/深/er', 0o755, true)
    await writeText(files, '/tmp/深/er/a', 'hello world')
    await files.truncate('/tmp/深/er/a', 5)
    await files.write('/tmp/深/er/a', 'end', new TextEncoder().encode('!'))
    await files.chmod('/tmp/深/er/a', 0o600)
    await files.link('/tmp/深/er/a', '/tmp/深/b')
    await files.rename('/tmp/深/b', '/tmp/深/c')
    expect(await rig.output(`cd /tmp/深; cat c; stat -c ' %a %h' c; ln -s er/a link`)).toBe('hello! 600 2\n')

    expect(await files.realpath('/tmp/深/link')).toBe('/tmp/深/er/a')
    expect(await files.stat('/tmp/深/link')).toMatchObject({ size: 6, nlink: 2, mode: 0o100600 })
    expect((await files.lstat('/tmp/深/link')).mode & constants.S_IFMT).toBe(constants.S_IFLNK)
    expect((await files.readdir('/tmp/深')).sort((a, b) => a.mode - b.mode)).toEqual([
      { name: 'er', mode: constants.S_IFDIR },
      { name: 'c', mode: constants.S_IFREG },
      { name: 'link', mode: constants.S_IFLNK },
    ])
    await files.remove('/tmp/深', true)
    await expect(files.stat('/tmp/深')).rejects.toMatchObject({ code: 'ENOENT' })
  })

  test('can be large', async () => {
    const files = await rig.files()
    const data = Buffer.from(Uint32Array.from({ length: 200_000 }, (_, n) => n).buffer)
    await files.create('/tmp/large', 0o644, 'refuse')
    await files.write('/tmp/large', 3, data)
    expect(data.equals(await files.read('/tmp/large', 3, Number.MAX_SAFE_INTEGER))).toBe(true)
  })

  test('have a new ctime after every change', async () => {
    const files = await rig.files()
    await files.create('/tmp/changing', 0o644, 'refuse')
    const times = new Set<bigint>()
    for (let n = 0; n < 50; n++) {
      await files.write('/tmp/changing', 0, Uint8Array.of(n))
      times.add((await files.stat('/tmp/changing')).ctimeNs)
    }
    expect(times.size).toBe(50)
  })

  test('fail with an errno name', async () => {
    const files = await rig.files()
    await expect(files.create('/etc/passwd', 0o644, 'refuse')).rejects.toMatchObject({ code: 'EEXIST' })
    await expect(files.read('/etc', 0, 1)).rejects.toMatchObject({ code: 'EISDIR' })
    await expect(files.remove('/etc', false)).rejects.toMatchObject({ code: 'EISDIR' })
    await expect(files.write('/tmp/none', 0, new Uint8Array())).rejects.toMatchObject({ code: 'ENOENT' })
    await expect(files.stat('relative')).rejects.toMatchObject({ code: 'EINVAL' })
  })
})
