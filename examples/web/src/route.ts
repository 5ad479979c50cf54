import { useSyncExternalStore } from "react";

type Route = Partial<Record<"agent" | "board" | "category", string>>;

/** Routes live in the hash, so any static host can serve the app. */
export const href = (route: Route) => `#${new URLSearchParams(route).toString()}`;

export function useRoute(): Route {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}

function onHashChange(notify: () => void) {
  const listener = () => {
    notify();
    scrollTo(0, 0);
  };
  addEventListener("hashchange", listener);
  return () => {
    removeEventListener("hashchange", listener);
  };
}
