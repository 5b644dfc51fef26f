// Sends files in chunks. The server says how much it has, so any break resumes from there.

import { RETRY_MS, csrfToken, mayPass, stateOf, tell } from "../scrydon/connection.js";
import { crc32 } from "./crc32.js";

const FIRST_CHUNK = 2 * 1024 * 1024; // Enough for the preview.
const CHUNK = 8 * 1024 * 1024;
const FAST_CHUNK_MS = 300; // On a line as fast as that, it is the browser that holds a transfer up.
const MOST_RESENT = 1 / 8;
const PROGRESS_MS = 500;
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

/** Yields, whenever more has been sent, whether more is to come. */
export async function* send(files, places) {
  for (const [index, file] of files.entries()) {
    const place = places[index];
    let maySendWhole = true;
    while (place.received < file.size) {
      const [start, began] = [place.received, performance.now()];
      // The browser sends a slice straight from the disk. If the file has gone, that fails as a lost connection does.
      const body = file.slice(start, start + (start ? CHUNK : FIRST_CHUNK));
      const url = `${place.url}?offset=${start}&attempt=${place.attempt}`;
      place.received = (await ask("PUT", url, body, () => read(file, start, 1))).received;
      const isFast = start && performance.now() - began < FAST_CHUNK_MS;
      yield files.some((each, at) => places[at].received < each.size);
      if (maySendWhole && isFast && place.received < file.size * MOST_RESENT) {
        maySendWhole = false;
        yield* sendWhole(file, place);
      }
    }
  }
}

/**
 * Sends a whole file in one request, which takes Chromium a third of the work that slices do, though only through
 * XMLHttpRequest. The server skips what it has, and leaves the last byte to a chunk, for which the browser makes sure
 * that the file has not changed. However the request ends, as at a proxy's limit, chunks go on from where it got to.
 */
async function* sendWhole(file, place) {
  const request = new XMLHttpRequest();
  const ended = new Promise((resolve) => request.addEventListener("loadend", resolve));
  request.open("PUT", `${place.url}?offset=0&skip=${place.received}&attempt=${place.attempt}`);
  request.setRequestHeader("X-CSRFToken", csrfToken());
  request.responseType = "json";
  request.send(file);
  while (!(await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, PROGRESS_MS))]))) yield true;
  place.received = request.response?.received ?? place.received;
}

async function read(file, start, length) {
  try {
    return await file.slice(start, start + length).arrayBuffer();
  } catch {
    throw new Error(`${file.name} can no longer be read: it was changed or moved. Upload it again.`);
  }
}
