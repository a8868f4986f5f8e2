// Sends what a person has written, and passes on each answer as it is, errors included.

import { openSocket } from "../core/live.js";

/**
 * @typedef {object} Run
 * @property {string} body The request, in JSON.
 * @property {string | null} key
 * @property {AbortSignal} signal
 * @property {(answer: unknown) => void} onAnswer
 */

/**
 * The variables go as they were typed, because JavaScript's numbers could round a price.
 * @type {(query: string, operationName: string | undefined, variables: string) => string}
 */
export function requestBody(query, operationName, variables) {
  const given = variables.trim() || "{}";
  try {
    JSON.parse(given);
  } catch (error) {
    throw new Error(`The variables are not JSON: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
  return `{"variables":${given},${JSON.stringify({ query, operationName }).slice(1)}`;
}

/** Resolves to how it ended, in words. @type {(run: Run) => Promise<string>} */
export async function ask({ body, key, signal, onAnswer }) {
  const started = performance.now();
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const response = await fetch("graphql", { method: "POST", headers, body, signal });
  onAnswer(await response.json());
  return `Status ${response.status} in ${Math.round(performance.now() - started)} ms`;
}

/** Resolves to how it ended, in words. @type {(run: Run, onListening: () => void) => Promise<string>} */
export const listen = ({ body, key, signal, onAnswer }, onListening) =>
  new Promise((resolve) => {
    const socket = openSocket();
    const end = (/** @type {string} */ words) => {
      socket.onmessage = null;
      socket.close();
      resolve(words);
    };
    signal.addEventListener("abort", () => end("Stopped"));
    socket.onopen = () =>
      socket.send(JSON.stringify({ type: "connection_init", payload: { authorization: `Bearer ${key}` } }));
    socket.onclose = ({ code, reason }) => resolve(`The connection was closed: ${reason || code}`);
    socket.onmessage = ({ data }) => {
      const { type, payload } = JSON.parse(data);
      if (type === "ping") socket.send(JSON.stringify({ type: "pong" }));
      if (type === "next") onAnswer(payload);
      if (type === "error") onAnswer({ errors: payload });
      if (type === "error" || type === "complete") end("The subscription has ended");
      if (type === "connection_ack") {
        socket.send(`{"type":"subscribe","id":"1","payload":${body}}`);
        onListening();
      }
    };
  });
