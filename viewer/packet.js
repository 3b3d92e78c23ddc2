// Reads what `crates/pliant/src/view/packet.rs` writes.

/**
 * @param {ArrayBuffer} buffer
 * @returns {any} Its JSON, with typed arrays in place.
 */
export function decode(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  const bytes = new Uint8Array(buffer, 4 + length);
  return JSON.parse(text, (_, value) => {
    const place = value?.f32 ?? value?.u32;
    if (!place) return value;
    const [offset, count] = place;
    const words = new Uint32Array(count);
    for (let byte = 0, from = offset; byte < 4; byte++) {
      for (let at = 0; at < count; at++) words[at] |= bytes[from++] << (8 * byte);
    }
    return value.f32 ? new Float32Array(words.buffer) : words;
  });
}

/**
 * The same, for a deflated packet in base64.
 * @param {string} line
 */
export async function unpack(line) {
  const text = atob(line);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return decode(await new Response(stream).arrayBuffer());
}
