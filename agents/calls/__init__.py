"""Works out which paths a prompt, a tool call or a shell command touches."""
