export class Refusal extends Error {
  constructor(message, retrySeconds = 0) {
    super(message);
    this.retrySeconds = retrySeconds;
  }
}

export async function fetched(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, body ? post : {}).catch(() => {
    throw new Refusal("The server does not answer. Check that swim serve is still running, and try again.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  throw new Refusal(error, Number(response.headers.get("Retry-After")));
}

/** GET, or POST if there is a body. */
export const call = async (path, body) => (await fetched(path, body)).json();
