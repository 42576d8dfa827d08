/** `@vscode/ripgrep`: dsh's search tools run the machine's own. */
export const rgPath = 'rg'
