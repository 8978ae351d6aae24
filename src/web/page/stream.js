// Reads the responder's server-sent events. EventSource cannot, because it cannot POST.

/** @typedef {{ name: string, data: any }} StreamEvent */

/**
 * The lines that arrive whole, until the stream ends, breaks or is aborted.
 * @param {ReadableStream<Uint8Array>} body
 */
async function* readLines(body) {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let unfinished = '';
  for (;;) {
    const piece = await reader.read().catch(() => null);
    if (!piece || piece.done) return;
    const lines = decoder.decode(piece.value, { stream: true }).split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
}

/**
 * Never throws. However a stream is cut, it shows in one way: no `done` or `error` comes.
 * @param {ReadableStream<Uint8Array>} body
 * @returns {AsyncGenerator<StreamEvent>}
 */
export async function* readEvents(body) {
  let name = '';
  let json = '';
  for await (const line of readLines(body)) {
    if (line.startsWith('event:')) name = line.slice('event:'.length).trim();
    if (line.startsWith('data:')) json += line.slice('data:'.length);
    if (line !== '' || json === '') continue;
    let data;
    try {
      data = JSON.parse(json);
    } catch {
      return; // A web server that cuts a stream may append its own error page.
    }
    yield { name, data };
    name = json = '';
  }
}
