// Asks the server. A failed request becomes an error whose message is fit to show.

export class RequestError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new RequestError("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new RequestError(body.error ?? body.detail ?? `The server answered ${response.status}.`, response.status);
}

/** Makes a query string, in which lists take commas and empty values are left out. */
export function queryOf(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== false && `${value}` !== "");
  return `${new URLSearchParams(given)}`.replaceAll("%2C", ",").replaceAll("%2F", "/");
}

export const get = async (path, query = {}) => (await request(`${path}?${queryOf(query)}`)).json();

export async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method, headers, body: JSON.stringify(body) })).json();
}

export async function upload(path, query, body) {
  const headers = { "Content-Type": "application/octet-stream" };
  return (await request(`${path}?${queryOf(query)}`, { method: "POST", headers, body })).json();
}

export async function download(path, query, name) {
  const url = URL.createObjectURL(await (await request(`${path}?${queryOf(query)}`)).blob());
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}

/** Wraps a request, so that of several under way only the last one's caller goes on. */
export function latest(ask) {
  let newest;
  return (...values) =>
    new Promise((resolve, reject) => {
      const mine = ask(...values);
      newest = mine;
      mine.then(
        (answer) => mine === newest && resolve(answer),
        (error) => mine === newest && reject(error),
      );
    });
}

export const about = await get("api/about");
