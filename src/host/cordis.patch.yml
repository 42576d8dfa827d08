# The one layer over dsh-base and dsh-web-app. `npm run alignment` prints each row's comment as its reason.

# Finds manifests through Node's module resolution; sidecar-typert registers a table made at build time.
- { id: typert-loader, disabled: true }
# Finds client bundles through Node's module resolution; the build derives the same roster.
- { id: modules, disabled: true }
# Reloads client bundles from a development checkout.
- { id: client-hmr, disabled: true }
# Reads the command line of `dsh web`.
- { id: web-startup, disabled: true }
# An extension cannot listen on a socket.
- { id: webserver, disabled: true }
# Serves the client's files and opens a browser; the side panel loads them from the package.
- { id: web-runtime, disabled: true }
# Needs HTTP and WebSockets; sidecar-connection serves the same API on a port. Its client half is kept.
- { id: connection, disabled: true }
# Starts processes of the computer; sidecar-subprocess starts them in the machine.
- { id: subprocess, disabled: true }
# Wraps commands in bubblewrap or Seatbelt; with sidecar-sandbox the guest kernel confines them.
- { id: sandbox, disabled: true }
# Extended by sidecar-shell.
- { id: bash-sandbox, disabled: true }
# The machine has no PowerShell.
- { id: pwsh-sandbox, disabled: true }
# Extended by sidecar-filesystem.
- { id: fs-sandbox, disabled: true }
# Probes for a desktop dialog; dsh's own in-page picker is used.
- { id: directory-picker, disabled: true }
# The extension sends no telemetry.
- { id: session-telemetry-otel, disabled: true }
# Would spend a send on each session's title; dsh falls back to the prompt's first words.
- { id: session-title-llm, disabled: true }
# Needs an API key and the network, and the host has neither.
- { id: llm-deepseek, disabled: true }
# Needs an API key and the network, and the host has neither.
- { id: llm-pi-ai, disabled: true }
# Needs an API key and the network, and the host has neither.
- { id: web-search-deepseek, disabled: true }
# Asks for API keys, which no enabled row uses.
- { id: ui-settings-models, disabled: true }
# DeepSeek's wordmark would suggest that this product is theirs.
- { id: ui-brand-official, disabled: true }
# Only the host writes this file, so there is nothing to watch for.
- { id: settings, config: { watch: false } }
# Only the host writes this file, so there is nothing to watch for.
- { id: credentials, config: { watch: false } }
# The browser has no zstd.
- { id: session-persistence-jsonl, config: { root: !!js dshHomePath('sessions'), compression: none } }
# Long results go to the machine's /tmp, where `read`, `grep` and `bash` all find them.
- { id: spill-local, config: { root: /tmp/dsh-spill } }
# There is no desktop to open a path on.
- { id: api-gateway, config: { nativeOpen: false } }
# The user's DeepSeek tab is the model.
- { id: agent-default-model, config: { provider: deepseek-tab, model: deepseek-chat } }
# The presets, as edited at build time, are in the package.
- { id: agent-presets, config: { default: standard, roots: [{ path: /dsh/package/presets, trust: system }] } }

- insert:
    - # Registers the RPC manifests of the enabled rows.
      { id: sidecar-typert, name: 'sidecar:typert' }
    - # Serves dsh's API to the side panels.
      { id: sidecar-connection, name: 'sidecar:connection' }
    - # dsh's subprocess seam, on the machine.
      { id: sidecar-subprocess, name: 'sidecar:subprocess' }
    - # dsh's sandbox seam: passes each command's policy to the guest kernel.
      { id: sidecar-sandbox, name: 'sidecar:sandbox' }
    - # dsh's bash executor, with timeouts for an emulated CPU: 10 minutes by default, an hour at most.
      { id: sidecar-shell, name: 'sidecar:shell', config: { timeoutMs: 600000, maxTimeoutMs: 3600000 } }
    - # dsh's file provider; an edit keeps the file's byte order mark.
      { id: sidecar-filesystem, name: 'sidecar:filesystem' }
    - # Describes the machine to the model, and starts it while the model thinks.
      { id: sidecar-machine, name: 'sidecar:machine' }
    - # The chat sites, as models.
      { id: sidecar-chat-provider, name: 'sidecar-package:chat-provider' }
    - # dsh's in-page folder picker, which `dsh web` uses where there is no desktop.
      { id: directory-picker-browse, name: '@deepseek-ai/dsh-host-directory-picker-browse' }
    - # The client half of that picker.
      { id: ui-directory-picker-browse, name: '@deepseek-ai/dsh-client-ui-directory-picker-browse' }
