// A request whose body comes only as the test sends it.
import { once } from 'node:events';
import http from 'node:http';
import { text as readText } from 'node:stream/consumers';

import { within } from './system.mjs';

/** A line for lighttpd.conf, without which lighttpd holds a request back until its body is whole. */
export const STREAMS_BODIES = 'server.stream-request-body = 2';

const BODY = `{${' '.repeat(100_000)}}`;

/**
 * Posts the first byte of a long, empty JSON object. Gives:
 *   drip()    sends one more
 *   finish()  sends the rest
 *   reply     a promise of `{status, text, json}`
 */
export function startUpload(client, path) {
  const headers = { ...client.headers, 'content-type': 'application/json', 'content-length': BODY.length };
  const request = http.request(client.url + path, { method: 'POST', headers, agent: false });
  request.on('error', () => {}); // a server that has replied need not read on
  let sent = 0;
  const drip = () => request.write(BODY[sent++]);
  drip();

  async function receive() {
    const [response] = await once(request, 'response');
    const text = await readText(response);
    request.destroy();
    return { status: response.statusCode, text, json: JSON.parse(text) };
  }
  const reply = within(`the reply to POST ${path}`, receive());
  return { drip, finish: () => request.end(BODY.slice(sent)), reply };
}
