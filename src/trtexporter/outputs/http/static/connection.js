// Asks for /api/builds again and again, and says what went wrong when something does.

const POLL_MS = 2000;
const TIMEOUT_MS = 10000;

/** Gives `{status}` or `{problem}`. A proxy may answer in the exporter's place, with any code and body. */
async function ask() {
  // A relative URL would keep a password typed into the address bar, which fetch refuses.
  const url = new URL("api/builds", location.origin + location.pathname);
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  if (!response) return { problem: "No answer" };
  if ([401, 403].includes(response.status)) return { problem: `Not allowed (${response.status}): reload to log in` };
  if (!response.ok) return { problem: `The server answered ${response.status}` };
  const status = await response.json().catch(() => null);
  return status?.builds && status.time ? { status } : { problem: "The answer is not the exporter's" };
}

export async function poll(onAnswer, isFirst = true) {
  try {
    if (isFirst || !document.hidden) onAnswer(await ask());
  } finally {
    setTimeout(poll, POLL_MS, onAnswer, false);
  }
}
