// Pages work without this file. It keeps them up to date, and copies badges.

const pollInterval = 5000;
const pollTimeout = 10_000;

/**
 * Adds what only a browser can: its own address, and buttons that need a script.
 * @param {Document} page
 */
function enhance(page) {
  for (const origin of page.querySelectorAll(".origin")) origin.textContent = location.origin;
  if (isSecureContext) for (const button of page.querySelectorAll(".copy")) button.removeAttribute("hidden");
}

/**
 * Says which part of a page a node is, such as the row of one agent.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.matches("tr, li") ? node.querySelector("a")?.getAttribute("href") : "";
  const heading = node.matches("details, section") ? node.querySelector("summary, h2")?.textContent : "";
  return [node.nodeName, node.id === "live" ? node.id : node.getAttribute("class"), link, heading].join(" ");
}

/**
 * Makes a node like a newer one of the same key, in place, which keeps typed text and open details.
 * @param {Node} node
 * @param {Node} newer
 */
function update(node, newer) {
  if (node.isEqualNode(newer)) return;
  if (!(node instanceof Element && newer instanceof Element)) {
    node.nodeValue = newer.nodeValue;
    return;
  }
  if (node.id === "live") return;
  for (const name of new Set([...node.getAttributeNames(), ...newer.getAttributeNames()])) {
    const value = newer.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const unused = Map.groupBy(node.childNodes, keyOf);
  const children = [...newer.childNodes].map((child) => {
    const old = unused.get(keyOf(child))?.shift();
    if (old) update(old, child);
    return old ?? child;
  });
  if (children.length !== node.childNodes.length || children.some((child, i) => child !== node.childNodes[i])) {
    node.replaceChildren(...children);
  }
}

let checkedAt = new Date();

/** @param {boolean} live */
function showStatus(live) {
  const status = document.getElementById("live");
  const text = live ? "Live" : `Not updated since ${checkedAt.toLocaleTimeString()}`;
  status?.classList.toggle("stale", !live);
  if (status && status.textContent !== text) status.textContent = text;
}

// A page is polled whole. A subscription would miss the positions that other agents move.
async function poll() {
  const abandon = new AbortController();
  const timer = setTimeout(() => {
    abandon.abort();
  }, pollTimeout);
  try {
    const response = await fetch(location.href, { signal: abandon.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const [shown, newer] = [document, page].map((each) => each.getElementById("main"));
    // A proxy's error page has no main, and an agent that is gone must not stay.
    if (!shown || !newer || !(response.ok || response.status === 404)) throw new Error(response.statusText);
    enhance(page);
    const focused = document.activeElement;
    update(shown, newer);
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
    checkedAt = new Date();
    showStatus(true);
  } catch {
    showStatus(false);
  } finally {
    clearTimeout(timer);
  }
}

/** Waits for the next poll, which is not before someone can see the page. */
async function pause() {
  await new Promise((resolve) => setTimeout(resolve, pollInterval));
  if (!document.hidden) return;
  showStatus(false);
  await new Promise((resolve) => {
    document.addEventListener("visibilitychange", resolve, { once: true });
  });
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || !target.matches(".copy")) return;
  navigator.clipboard.writeText(target.previousElementSibling?.textContent ?? "").then(
    () => (target.textContent = "Copied"),
    () => (target.textContent = "Not copied"),
  );
});

enhance(document);
if (document.getElementById("live")) {
  showStatus(true);
  for (;;) {
    await pause();
    await poll();
  }
}
