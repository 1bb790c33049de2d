// ==UserScript==
// @name         XSArena bridge
// @namespace    xsarena
// @version      1
// @description  Lends this chat tab to your own XSArena bridge node
// @match        https://lmarena.ai/*
// @run-at       document-start
// @inject-into  page
// @grant        none
// @noframes
// ==/UserScript==

// The node says what to ask. This script alone decides where a request goes: to one known path of
// the page's own origin, through the page's own fetch, with nothing added to it.
(() => {
  "use strict";

  // The node rewrites this line, and the @match line, as it serves the script.
  const NODE = { socket: "ws://127.0.0.1:5102", origins: ["https://lmarena.ai"], openaiPath: "/v1/chat/completions" };

  if (window.top !== window || !NODE.origins.includes(location.origin)) return;

  const RETRY_PATH = "/nextjs-api/stream/retry-evaluation-session-message";
  const RETRY_IDS = new RegExp(`${RETRY_PATH}/([\\w-]{1,128})/messages/([\\w-]{1,128})`);
  const CHALLENGE_TITLE = /^(just a moment\.\.\.|attention required! \| cloudflare)$/i;
  const PIECE_BYTES = 65536;
  const UNPAIRED = 4401;
  const REFUSED = 1008;

  // sessionStorage belongs to one tab, and survives its reloads.
  const recall = (name) => JSON.parse(sessionStorage.getItem(`xsarena.${name}`));
  const remember = (name, value) => sessionStorage.setItem(`xsarena.${name}`, JSON.stringify(value));

  // Options come in the address, as in #bridge=5103&slots=2. They are kept, and taken out of it,
  // since many chat pages would read them as a route of their own.
  function takeOptions(url) {
    const fragment = new URLSearchParams(new URL(url).hash.slice(1));
    const given = ["bridge", "adapter", "slots", "models"].filter((name) => fragment.has(name));
    given.forEach((name) => remember(name, fragment.get(name)));
    if (given.length > 0) history.replaceState(history.state, "", location.pathname + location.search);
    return given.length > 0;
  }

  const option = (name) => recall(name) || "";
  takeOptions(location.href);
  addEventListener("hashchange", (event) => takeOptions(event.newURL) && location.reload());

  // A link can choose a port on this machine, but never another host.
  const port = option("bridge");
  const address = /^\d{1,5}$/.test(port) && port < 65536 ? `ws://127.0.0.1:${port}` : NODE.socket;
  const tokenKey = `xsarena.token.${address}`;
  const adapter = option("adapter") || (/(^|\.)(lm)?arena\.ai$/.test(location.hostname) ? "lmarena" : "openai");
  const slots = parseInt(option("slots"), 10) || 1;
  const models = option("models").split(",").filter(Boolean);

  const pageFetch = window.fetch.bind(window);
  const running = new Map();
  let socket = null;
  let page = "unattended";
  let retryMs = 250;
  let status = { state: "offline" };

  // Site adapters: from the node's payload to the arguments of fetch.

  const adapters = {
    lmarena(payload) {
      const now = new Date().toISOString();
      const ids = payload.message_templates.map(uuid);
      const messages = payload.message_templates.map((template, index) => ({
        id: ids[index],
        role: template.role,
        content: template.content,
        evaluationSessionId: payload.session_id,
        parentMessageIds: index > 0 ? [ids[index - 1]] : [],
        participantPosition: template.participantPosition,
        experimental_attachments: [],
        createdAt: now,
        updatedAt: now,
        status: index === ids.length - 1 ? "pending" : "success",
      }));
      const path = `${RETRY_PATH}/${payload.session_id}/messages/${payload.message_id}`;
      if ((RETRY_IDS.exec(path) || [])[0] !== path) throw new Error("the session ids are malformed");
      const body = { messages, modelId: payload.target_model_id };
      return { path, method: "PUT", type: "text/plain;charset=UTF-8", body };
    },
    openai: (body) => ({ path: NODE.openaiPath, method: "POST", type: "application/json", body }),
  };

  // crypto.randomUUID is missing on plain http pages.
  function uuid() {
    const random = () => crypto.getRandomValues(new Uint8Array(1))[0] % 16;
    const digit = (place) => (place === "x" ? random() : 8 + (random() % 4)).toString(16);
    return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, digit);
  }

  // Requests

  async function relay(id, payload) {
    const abort = new AbortController();
    const reply = (data) => send({ request_id: id, data });
    running.set(id, abort);
    render();
    try {
      const { path, method, type, body } = adapters[adapter](payload);
      const request = { method, headers: { "Content-Type": type }, body: JSON.stringify(body) };
      const response = await pageFetch(location.origin + path, { ...request, signal: abort.signal });
      if (response.ok) {
        await stream(response.body.getReader(), reply);
        send({ event: "done", request_id: id });
      } else {
        const error = new TextDecoder().decode((await response.arrayBuffer()).slice(0, PIECE_BYTES));
        reply({ error, status: response.status, retry_after: response.headers.get("Retry-After") });
      }
    } catch (error) {
      if (!abort.signal.aborted) reply({ error: String(error) });
    } finally {
      running.delete(id);
      render();
    }
  }

  async function stream(reader, reply) {
    // One decoder for the whole body, since a piece may end inside a character.
    const decoder = new TextDecoder();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      for (let at = 0; at < read.value.length; at += PIECE_BYTES) {
        reply(decoder.decode(read.value.subarray(at, at + PIECE_BYTES), { stream: true }));
      }
    }
  }

  // The ids of a chat are in the address that the page requests when the person presses Retry.
  function watchForRetry() {
    window.fetch = (input, init) => {
      const response = pageFetch(input, init);
      const ids = RETRY_IDS.exec(input instanceof Request ? input.url : String(input));
      if (ids) {
        const session = { session_id: ids[1], message_id: ids[2] };
        remember("session", session);
        send({ event: "captured", session });
      }
      return response;
    };
  }

  // The node

  const commands = {
    status: (frame) => {
      status = frame;
      retryMs = 250;
    },
    cancel: (frame) => running.has(frame.request_id) && running.get(frame.request_id).abort(),
    set_session: (frame) => remember("session", frame.session),
    activate_id_capture: () => (status = { ...status, detail: "press Retry on a reply to use that chat" }),
    refresh() {
      remember("reloadedByNode", true);
      location.reload();
    },
  };

  function connect() {
    socket = new WebSocket(`${address}/ws?hello`);
    socket.onopen = () => {
      const token = localStorage.getItem(tokenKey);
      send({ version: 1, adapter, slots, models, token, session: recall("session"), page });
      if (page === "visited") page = "unattended";
    };
    socket.onmessage = (message) => {
      const frame = JSON.parse(message.data);
      if (frame.payload) relay(frame.request_id, frame.payload);
      else if (Object.keys(commands).includes(frame.command)) commands[frame.command](frame);
      render();
    };
    socket.onclose = ({ code, reason }) => {
      running.forEach((abort) => abort.abort());
      status = { state: code === UNPAIRED ? "unpaired" : "offline", detail: code === REFUSED && reason };
      render();
      if (code !== UNPAIRED) setTimeout(connect, retryMs);
      retryMs = Math.min(2 * retryMs, 4000);
    };
  }

  // A page that is frozen, or kept for the Back button, still answers pings but would never reply.
  // Its timer to reconnect fires when it wakes.
  const hangUp = () => socket && socket.close();
  addEventListener("pagehide", hangUp);
  document.addEventListener("freeze", hangUp);

  function send(frame) {
    if (socket && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
  }

  // The badge

  const badge = document.createElement("button");
  badge.id = "xsarena-badge";
  badge.setAttribute("aria-live", "polite");
  badge.style.cssText = `all: initial; position: fixed; right: 12px; bottom: 12px; z-index: 2147483647;
    max-width: 360px; padding: 5px 10px; border-radius: 12px; color: white; cursor: pointer;
    font: 12px/1.4 system-ui, sans-serif; box-shadow: 0 1px 4px #0006; outline: revert`;

  const LOOKS = {
    offline: ["not connected", "#57606a"],
    ready: ["connected", "#1a7f37"],
    working: ["working", "#0969da"],
    limited: ["waiting", "#9a6700"],
    needs_setup: ["needs you", "#9a6700"],
    needs_you: ["needs you", "#cf222e"],
    unpaired: ["needs you: click to enter the pairing token", "#cf222e"],
  };

  function render() {
    const state = status.state === "ready" && running.size > 0 ? "working" : status.state;
    const [label, colour] = LOOKS[state] || LOOKS.offline;
    badge.textContent = `XSArena: ${label}${status.detail ? `: ${status.detail}` : ""}`;
    badge.title = status.tab ? `Tab ${status.tab} of ${address}` : `Looking for a node at ${address}`;
    badge.style.background = colour;
    // Pages that redraw themselves may have removed it.
    if (!badge.isConnected) document.documentElement.append(badge);
  }

  badge.onclick = (event) => {
    // Only the person can say that they have dealt with something; the page cannot.
    if (!event.isTrusted) return;
    if (status.state === "unpaired") {
      const token = prompt(`The pairing token of the XSArena node at ${address}`);
      if (token) localStorage.setItem(tokenKey, token.trim());
      if (token && socket.readyState === WebSocket.CLOSED) connect();
    } else if (status.state.startsWith("needs_") && page !== "challenge") {
      send({ event: "attended" });
    }
  };

  function start() {
    if (CHALLENGE_TITLE.test(document.title.trim())) page = "challenge";
    else if (!recall("reloadedByNode")) page = "visited";
    remember("reloadedByNode", false);
    render();
    connect();
  }

  if (adapter === "lmarena") watchForRetry();
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start, { once: true });
  else start();
})();
