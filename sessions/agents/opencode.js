// Runs inside OpenCode. It calls tess's hook with payloads in tess's own terms, and keeps a status file.
// It stays at this path: a running OpenCode has it in its settings, and loses its guards if a reload cannot find it.

import { spawn } from "node:child_process"
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"

const ASK_FIRST = ["bash", "edit", "webfetch"]

const LONG_WAIT_MS = 60_000
const WATCH_MS = 40

const isUnpriced = (model) => !model?.cost?.input && !model?.cost?.output

export const tess = async ({ client }, options) => {
  const busy = new Set()
  const running = new Set() // those of them that have begun, and so can be aborted
  const stop = `${options.status}.stop` // tess makes this file to interrupt
  const waiting = new Map() // request to session
  const calls = new Map() // unfinished tool call to session
  const totals = new Map() // conversation to dollars
  let conversation = options.session
  let ending = { event: "stop" }
  let queue = Promise.resolve()
  let prompted = false
  let watch = null
  let unread = "" // prompts that no request has carried yet
  let retry = null // why its last request failed, and when it tries again if that is far off

  // One at a time, so that a reply's cost is known before the next request is judged.
  const inTurn = (step) => {
    const result = queue.then(step)
    queue = result.catch(() => {})
    return result
  }

  const tell = (payload) =>
    new Promise((resolve, reject) => {
      const hook = spawn("/bin/sh", ["-c", options.hook], { stdio: ["pipe", "pipe", "ignore"] })
      const failed = () => reject(new Error("tess could not check this call"))
      let output = ""
      hook.stdout.setEncoding("utf8").on("data", (text) => (output += text))
      hook.on("error", failed).on("close", (code) => (code === 0 ? resolve(JSON.parse(output || "{}")) : failed()))
      hook.stdin.on("error", () => {}).end(JSON.stringify({ conversation, ...payload }))
    })

  // To throw is the only way for a plugin to stop a prompt, a request or a tool.
  const ask = async (payload) => {
    const { refusal } = await tell(payload)
    if (refusal) throw new Error(refusal)
  }

  const publish = () => {
    const status = waiting.size ? "waiting" : busy.size ? "busy" : "idle"
    const [request = ""] = waiting.keys()
    writeFileSync(`${options.status}.new`, JSON.stringify({ status, request, calls: calls.size, unread, retry, stop }))
    renameSync(`${options.status}.new`, options.status)
  }

  const obey = () => {
    if (!existsSync(stop)) return
    rmSync(stop, { force: true })
    ending = { event: "interrupted" }
    for (const id of new Set([conversation, ...running])) client.session.abort({ path: { id } }).catch(() => {})
  }

  const follow = ({ sessionID, status }) => {
    if (status.type === "idle") running.delete(sessionID)
    else running.add(sessionID)
    clearInterval(watch)
    if (running.size) watch = setInterval(obey, WATCH_MS)
  }

  // As `opencode export` has it, so that tess can import a conversation that was deleted.
  const keep = async (id) => {
    const [{ data: info }, { data: messages }] = await Promise.all([client.session.get({ path: { id } }), client.session.messages({ path: { id } })])
    if (!info || !messages || !options.export) return
    mkdirSync(dirname(options.export), { recursive: true, mode: 0o700 })
    writeFileSync(`${options.export}.new`, JSON.stringify({ info, messages }), { mode: 0o600 })
    renameSync(`${options.export}.new`, options.export)
  }

  const asked = async ({ id, sessionID, metadata }) => {
    await tell({ event: "asking", text: metadata?.command ?? "" })
    waiting.set(id, sessionID)
  }
  const answered = ({ requestID }) => waiting.delete(requestID)

  const handlers = {
    "permission.asked": asked,
    "question.asked": asked,
    "permission.replied": answered,
    "question.replied": answered,
    "question.rejected": answered,
    "session.error": ({ sessionID, error }) => {
      if (sessionID !== conversation) return
      const aborted = error?.name === "MessageAbortedError"
      const signedOut = error?.name === "ProviderAuthError" || error?.data?.statusCode === 401
      const text = (signedOut ? "unauthorized: " : "") + (error?.data?.message?.split("\n")[0] ?? "")
      ending = aborted ? { event: "interrupted" } : { event: "failed", text }
    },
    "session.status": async ({ sessionID, status }) => {
      const far = status.next - Date.now() > LONG_WAIT_MS
      if (status.type !== "busy") retry = status.type === "retry" ? [status.message, far ? status.next / 1000 : 0] : null
      if (status.type !== "idle") return busy.add(sessionID)
      for (const open of [waiting, calls]) for (const [id, session] of open) if (session === sessionID) open.delete(id)
      if (!busy.delete(sessionID) || sessionID !== conversation) return
      unread = ""
      await tell(ending)
      keep(sessionID).catch(() => {})
    },
    "message.part.updated": async ({ part }) => {
      if (!busy.has(part.sessionID)) return // a fork copies old parts
      if (part.type === "step-start") retry = null
      if (part.type === "tool" && ["completed", "error"].includes(part.state.status)) calls.delete(part.callID)
      if (part.type === "text" && part.time?.end && part.sessionID === conversation) ending.text = part.text
      if (part.type !== "step-finish") return
      totals.set(conversation, (totals.get(conversation) ?? 0) + part.cost)
      await tell({ event: "cost", usd: totals.get(conversation) })
    },
  }

  const { context } = await tell({ event: "start" })
  return {
    // OpenCode allows everything by default. Its last matching rule wins, so the user's own come after these.
    config: (config) => {
      const theirs = typeof config.permission === "string" ? { "*": config.permission } : (config.permission ?? {})
      const servers = Object.keys(config.mcp ?? {}).filter((name) => !options.servers.includes(name))
      const asking = [...ASK_FIRST, ...servers.map((name) => `${name.replace(/[^\w-]/g, "_")}_`)]
      const ours = options.auto ? [] : asking.map((name) => [`${name}*`, "ask"])
      config.permission = { ...Object.fromEntries(ours), ...theirs }
    },
    event: ({ event }) => {
      if (event.type === "session.status") follow(event.properties)
      const handler = handlers[event.type]
      if (handler) inTurn(() => handler(event.properties)).finally(publish).catch(() => {})
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if ((await client.session.get({ path: { id: sessionID } })).data?.parentID) return
      const { providerID, modelID } = message.model
      const { providers } = (await client.config.providers()).data
      const known = providers.find(({ id }) => id === providerID)?.models[modelID]
      if (options.effort) message.model.variant = options.effort
      const model = `${providerID}/${modelID}`
      const effort = message.model.variant in (known?.variants ?? {}) ? message.model.variant : "default"
      const text = parts.map((part) => part.text ?? "").join("\n")
      await inTurn(async () => {
        if (!busy.size) rmSync(stop, { force: true }) // from a tess that was killed
        conversation = sessionID
        unread += text.slice(0, 100)
        publish()
        await ask({ event: "prompt", text, model, effort, unpriced: isUnpriced(known) })
        // Given a model or effort that it does not know, OpenCode takes another. That one is not to start on the task.
        const asWanted = (options.model || model) === model && (options.effort || effort) === effort
        if (!prompted && !asWanted) throw new Error("this is not the model or effort that was asked for")
        prompted = true
        ending = { event: "stop" }
        busy.add(sessionID)
        publish()
      })
    },
    "chat.params": async ({ sessionID, agent, model }) => {
      if (agent === "title") return
      await inTurn(() => ask({ event: "request", unpriced: isUnpriced(model) }))
      if (sessionID === conversation) unread = ""
      publish()
    },
    "tool.execute.before": ({ tool, sessionID, callID }, { args }) => {
      calls.set(callID, sessionID)
      publish()
      const subject = args?.command ?? args?.filePath ?? args?.pattern ?? args?.url ?? args?.description
      const call = subject ? `${tool}: ${String(subject).replace(`${process.cwd()}/`, "").slice(0, 1000)}` : tool
      const command = String(args?.command ?? "")
      return inTurn(() => ask({ event: "tool", tool_name: tool, command, call, arguments: args ?? {} }))
    },
    // Not in turn: the messages that tess types now come back through "chat.message".
    "tool.execute.after": async ({ sessionID, callID }) => {
      const pauses = sessionID === conversation && [...calls.keys()].every((id) => id === callID)
      await tell({ event: "ran", pauses }).catch(() => {})
    },
    "experimental.chat.system.transform": (_, { system }) => {
      if (context) system.push(context)
    },
    // An OpenCode that this one starts is not this session.
    "shell.env": (_, { env }) => {
      env.OPENCODE_CONFIG_CONTENT = options.theirs
    },
  }
}
