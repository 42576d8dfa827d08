// Calls of dsh's tools, as a stand-in's script gives them.

export const call = (name: string, args: object) => ({ name, arguments: args })

export const bash = (command: string, more?: object) =>
  call('bash', { command, description: 'Run a command', ...more })

export const read = (file_path: string) => call('read', { file_path })

export const write = (file_path: string, content: string, more?: object) =>
  call('write', { file_path, content, ...more })

export const edit = (file_path: string, old_string: string, new_string: string) =>
  call('edit', { file_path, old_string, new_string })

/** The arguments with which a call asks to leave the sandbox. */
export const ESCALATION = {
  sandbox_permissions: 'danger-full-access',
  justification: 'It lies outside the workspace.',
}
