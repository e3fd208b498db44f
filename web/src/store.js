// Keeps the work across a reload, and packs it into an address.

import { tell } from "./dom.js";

const PREFIX = "#model=";

export const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
export const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

const piped = (content, transform) => new Response(new Blob([content]).stream().pipeThrough(transform));

export async function addressOf(work) {
  const packed = await piped(JSON.stringify(work), new CompressionStream("deflate-raw")).arrayBuffer();
  return (
    PREFIX + toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")
  );
}

/** The work in the address, if it holds any. Anybody may have made it, so each part is made text. */
export async function sharedWork() {
  if (!location.hash.startsWith(PREFIX)) return null;
  try {
    const bytes = fromBase64(location.hash.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const { name, text, defines, files, settings } = await piped(
      bytes,
      new DecompressionStream("deflate-raw"),
    ).json();
    const copies = files.map((file) => ({ name: `${file.name}`, base64: btoa(atob(file.base64)) }));
    return {
      name: `${name}`,
      text: `${text}`,
      defines: `${defines}`,
      files: copies,
      settings: { ...settings },
    };
  } catch {
    tell("This address is cut short or damaged, so its model cannot be opened.");
    return null;
  }
}

/** Each tab has its own copy, and a new tab starts from the latest. */
export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** Tells whether the browser had room. */
export function keep(key, value, { lasting = true } = {}) {
  try {
    sessionStorage.removeItem(key);
    for (const storage of lasting ? [sessionStorage, localStorage] : [sessionStorage]) {
      storage.setItem(key, JSON.stringify(value));
    }
    return true;
  } catch {
    return false;
  }
}
