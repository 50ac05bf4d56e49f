// Written by `memtui install`. It passes OpenCode's events to `memtui hook opencode`.
import { execFile } from "node:child_process"

export const Memtui = async ({ directory }) => {
  // Any failure, such as a teammate who has no memtui, is the same as no answer.
  const ask = (event, input, output) =>
    new Promise((resolve) => {
      const done = (_error, stdout) => {
        try {
          resolve(JSON.parse(stdout))
        } catch {
          resolve({})
        }
      }
      try {
        const child = execFile("memtui", ["hook", "opencode", event], { timeout: 10000 }, done)
        child.stdin?.on("error", () => {})
        child.stdin?.end(JSON.stringify({ cwd: directory, input, output }))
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
      if (typeof output?.output !== "string") return
      const { context } = await ask("tool.execute.after", input, {})
      if (context) output.output += "\n\n" + context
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
      if (event.type === "session.compacted")
        restored.set(session.sessionID, ask(event.type, session, {}))
      if (event.type === "session.idle") await ask(event.type, session, {})
    },
  }
}
