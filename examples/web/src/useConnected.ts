import { useSyncExternalStore } from "react";
import { socket } from "./client";

let connected = false;
socket.on("connected", () => (connected = true));
socket.on("closed", () => (connected = false));

function subscribe(notify: () => void) {
  const stops = [socket.on("connected", notify), socket.on("closed", notify)];
  return () => {
    for (const stop of stops) stop();
  };
}

/** Whether the WebSocket is up. Apollo hides its retries, so a subscription's result cannot tell. */
export const useConnected = () => useSyncExternalStore(subscribe, () => connected);
