// Written by `memtui install`. It passes OpenCode's events to `memtui hook opencode`.
import { execFile } from "node:child_process"

export const Memtui = async ({ directory, client }) => {
  // For each sub-agent's session, that of its parent.
  const parents = new Map()
  // Any failure, such as a teammate who has no memtui, is the same as no answer.
  const ask = (event, input, output) =>
    new Promise((resolve) => {
      const done = (_error, stdout) => {
        try {
          const answer = JSON.parse(stdout)
          resolve(answer)
          if (answer.notice)
            client.tui.showToast({ body: { message: answer.notice, variant: "info" } }).catch(() => {})
        } catch {
          resolve({})
        }
      }
      try {
        const child = execFile("memtui", ["hook", "opencode", event], { timeout: 10000 }, done)
        child.stdin?.on("error", () => {})
        const parentID = parents.get(input.sessionID)
        child.stdin?.end(JSON.stringify({ cwd: directory, parentID, input, output }))
      } catch {
        resolve({})
      }
    })
  // What a compaction dropped, held until the next request can carry it.
  const restored = new Map()

  return {
    "chat.message": async (input, output) => {
      const { context } = await ask("chat.message", input, { parts: output.parts })
      if (context && output.parts.length)
        output.parts.push({
          id: output.parts.at(-1).id + "m",
          sessionID: input.sessionID,
          messageID: output.message.id,
          type: "text",
          synthetic: true,
          text: context,
        })
    },
    "tool.execute.before": async (input, output) => {
      const { denial } = await ask("tool.execute.before", input, { args: output.args })
      if (denial) throw new Error(denial)
    },
    "tool.execute.after": async (input, output) => {
      // An MCP tool's result is a list of parts.
      const isText = typeof output?.output === "string"
      if (!isText && !Array.isArray(output?.content)) return
      const { context } = await ask("tool.execute.after", input, { exit: output.metadata?.exit })
      if (context && isText) output.output += "\n\n" + context
      else if (context) output.content.push({ type: "text", text: context })
    },
    "experimental.session.compacting": async (input) => {
      await ask("experimental.session.compacting", input, {})
    },
    "experimental.chat.system.transform": async (input, output) => {
      const { context } = (await restored.get(input.sessionID)) ?? {}
      if (context) output.system.push(context)
    },
    event: async ({ event }) => {
      const session = event.properties
      if (session?.info?.parentID && event.type.startsWith("session."))
        parents.set(session.info.id, session.info.parentID)
      if (event.type === "session.compacted")
        restored.set(session.sessionID, ask(event.type, session, {}))
      if (event.type === "session.idle") await ask(event.type, session, {})
    },
  }
}
