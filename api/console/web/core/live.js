// Keeps a page up to date, by subscription or by asking again, until its signal ends it.

import { failedWith } from "./api.js";
import { setBroken } from "./connection.js";
import { heldKey } from "./key.js";

const RETRY_MS = 1500;
const PING_MS = 5000;

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const openSocket = () =>
  new WebSocket(new URL("graphql", location.href.replace(/^http/, "ws")), "graphql-transport-ws");

/**
 * @typedef {object} Subscriber
 * @property {AbortSignal} signal
 * @property {() => object} variables Asked at each connection, so that it can give the last cursor.
 * @property {(data: Api.Subscription) => void} onData
 * @property {() => void} [onExpired] The cursor is of no use, and the subscription has ended.
 */

/** @type {(operation: import("./api.js").Operation, subscriber: Subscriber) => Promise<void>} */
export async function subscribe(operation, subscriber) {
  while (!subscriber.signal.aborted && (await listen(operation, subscriber)) === "broken") {
    setBroken(subscriber, true);
    await pause(RETRY_MS * (0.5 + Math.random()));
  }
  setBroken(subscriber, false);
}

/** @type {(operation: import("./api.js").Operation, subscriber: Subscriber) => Promise<"broken" | "done">} */
const listen = ({ text: query }, subscriber) =>
  new Promise((resolve) => {
    const socket = openSocket();
    const send = (/** @type {object} */ message) => socket.send(JSON.stringify(message));
    // A handheld that leaves the Wi-Fi gets no close event, so silence counts as a break.
    let isHeard = true;
    const watch = setInterval(() => {
      if (!isHeard) return end("broken");
      isHeard = false;
      if (socket.readyState === WebSocket.OPEN) send({ type: "ping" });
    }, PING_MS);
    const leave = () => end("done");

    function end(/** @type {"broken" | "done"} */ outcome) {
      clearInterval(watch);
      subscriber.signal.removeEventListener("abort", leave);
      Object.assign(socket, { onmessage: null, onclose: null, onopen: () => socket.close() });
      if (socket.readyState === WebSocket.OPEN) socket.close();
      resolve(outcome);
    }

    subscriber.signal.addEventListener("abort", leave);
    socket.onopen = () => send({ type: "connection_init", payload: { authorization: `Bearer ${heldKey()}` } });
    socket.onclose = ({ code }) => {
      if (code === 4403) dispatchEvent(new Event("keylapsed"));
      end("broken");
    };
    socket.onmessage = ({ data }) => {
      isHeard = true;
      const { type, payload } = JSON.parse(data);
      const errors = type === "error" ? payload : payload?.errors;
      if (errors?.[0].extensions?.code === "CURSOR_EXPIRED") {
        end("done");
        subscriber.onExpired?.();
      } else if (errors || type === "complete") {
        end("broken");
      } else if (type === "connection_ack") {
        send({ type: "subscribe", id: "1", payload: { query, variables: subscriber.variables() } });
        setBroken(subscriber, false);
      } else if (type === "next") {
        subscriber.onData(payload.data);
      }
    };
  });

/** Tries until the server answers. @type {<T>(signal: AbortSignal, read: () => Promise<T>) => Promise<T | null>} */
export async function persist(signal, read) {
  const source = {};
  try {
    while (!signal.aborted) {
      try {
        return await read();
      } catch (error) {
        if (!failedWith(error, "UNREACHABLE", "UNAVAILABLE", "RATE_LIMITED")) throw error;
        setBroken(source, true);
        await pause(RETRY_MS);
      }
    }
    return null;
  } finally {
    setBroken(source, false);
  }
}

/** @type {(signal: AbortSignal, milliseconds: number, refresh: () => Promise<void>) => Promise<void>} */
export async function poll(signal, milliseconds, refresh) {
  while (!signal.aborted) {
    await pause(milliseconds);
    if (!document.hidden) await persist(signal, refresh);
  }
}

/**
 * Runs `work` one at a time, and once more if it was asked for meanwhile, so that the last answer is the newest.
 * @type {(work: () => Promise<unknown>, delay?: number) => () => Promise<void>}
 */
export function coalesced(work, delay = 0) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        await pause(delay);
        isWanted = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}
