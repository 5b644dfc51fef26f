// Sends files in chunks. The server says how much it has, so any break resumes from there.

import { RETRY_MS, csrfToken, mayPass, stateOf, tell } from "../scrydon/connection.js";
import { crc32 } from "./crc32.js";

const FIRST_CHUNK = 2 * 1024 * 1024; // Enough for the preview.
const CHUNK = 32 * 1024 * 1024;
const WRONG_OFFSET = 409;
const CANNOT_RESUME = ["another-file", "sent-elsewhere"];

/** Waits out a lost connection or an expired login, and says so meanwhile. To give up, throw from `afterFailure`. */
export async function ask(method, url, body, afterFailure) {
  for (let tries = 0; ; tries++) {
    const reply = await fetch(url, { method, body, headers: { "X-CSRFToken": csrfToken() } }).catch(() => Response.error());
    const data = await reply.json().catch(() => null);
    const status = reply.ok && !data ? 0 : reply.status;
    if (!mayPass(status)) {
      if (tries) tell(null);
      if (reply.ok || status === WRONG_OFFSET) return data;
      throw new Error(data?.message ?? "The upload failed. Reload the page and choose the file again.", { cause: data?.code });
    }
    await afterFailure?.();
    tell(stateOf(status));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/**
 * Announces the files, and gets the draft's address and a place for each. If an interrupted upload holds the beginning
 * of these very files, that is its draft. A form that names a draft never begins another.
 */
export async function announce(form, files) {
  const marks = files.map(({ name, size, lastModified }) => ({ name: name.toWellFormed(), size, modified: lastModified }));
  const post = (url, more) => ask("POST", url, JSON.stringify({ ...form.dataset, files: marks, ...more }));
  for (const { draft, received } of (await post(`${form.action}interrupted/`)).drafts) {
    const beginnings = [];
    for (const [index, file] of files.entries()) beginnings.push(await beginningOf(file, received[index] ?? 0));
    try {
      return await post(form.action, { draft, beginnings });
    } catch (error) {
      if (form.dataset.draft || !CANNOT_RESUME.includes(error.cause)) throw error;
    }
  }
  return post(form.action);
}

async function beginningOf(file, length) {
  let checksum = 0;
  for (let start = 0; start < Math.min(length, file.size); start += CHUNK) {
    checksum = crc32(new Uint8Array(await read(file, start, Math.min(CHUNK, length - start))), checksum);
  }
  return { length, crc32: checksum };
}

/** Yields, after each chunk, whether more are to come. */
export async function* send(files, places) {
  for (const [index, file] of files.entries()) {
    const place = places[index];
    while (place.received < file.size) {
      const start = place.received;
      // The browser sends a slice straight from the disk. If the file has gone, that fails as a lost connection does.
      const body = file.slice(start, start + (start ? CHUNK : FIRST_CHUNK));
      const url = `${place.url}?offset=${start}&attempt=${place.attempt}`;
      place.received = (await ask("PUT", url, body, () => read(file, start, 1))).received;
      yield files.some((each, at) => places[at].received < each.size);
    }
  }
}

async function read(file, start, length) {
  try {
    return await file.slice(start, start + length).arrayBuffer();
  } catch {
    throw new Error(`${file.name} can no longer be read: it was changed or moved. Upload it again.`);
  }
}
