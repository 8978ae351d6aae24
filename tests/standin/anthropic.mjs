// A strict stand-in for Anthropic's Messages API, on loopback.
//
//   const model = await startModel();
//   model.script(
//     { blocks: [{ thinking: '' }, { tool: 'explore_orders', input: { limit: 1 } }] },
//     (request) => `You sent ${request.toolResults[0].text}`,
//   );
//   ... configure base-url = model.url and api-key = model.apiKey, then ask ...
//   assert.deepEqual(model.rejections, []);
//   await model.close();
//
// startModel({ tls?, contextTokens? }) takes { key, cert } to serve HTTPS, and a smaller context
// window than the model's. server.mjs tells what it gives.
//
// A turn is an object, a string (short for { text }), a promise of either (no headers are sent
// until it resolves), or a function from the request to any of those. Its keys, all optional:
//   blocks    the content. A turn of one block may be written as that block: { tool, input }
//   stop      the stop reason; by default 'tool_use' if there is a call, else 'end_turn'
//   category  the category of a 'refusal'
//   usage     fields laid over { input_tokens: 10, output_tokens: 5 }
//   fault     what follows the blocks in place of a proper ending:
//             'cut' drops the connection, 'end' ends the body early, 'stall' goes silent, and
//             { type, message } is an error event
//   status    an HTTP error in place of a stream, with `error` ({ type, message, details }), or
//             with a `body` of any text
//   headers   more response headers
//   recorded  plays 'basic', 'tool_use', 'refusal' or 'incomplete_partial_json'. Skip the test
//             unless the exported `hasRecordings` is true
//   raw       the stream's own bytes: a string, a Buffer, or a sync or async iterable of them
//
// Blocks:
//   { text: pieces }
//   { thinking: pieces }   signed, and checked when it comes back
//   { redacted: true }     redacted thinking, likewise
//   { tool, input?, id? }  a call. `json: pieces` in place of `input` sends that text as it is
//   { block, deltas? }     any content block and deltas, as they are
// With `unfinished: true` a block gets no content_block_stop, as when max_tokens cuts a call.
//
// Pieces are one piece or an array, and each becomes one delta. A piece may be a promise, which
// holds the stream open until it resolves; one that resolves to undefined adds no delta.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { turnEvents } from './anthropic-events.mjs';
import { blocksOf, checkBody, checkHead } from './anthropic-rules.mjs';
import { Signer, UNBOUND } from './anthropic-thinking.mjs';
import { startStandin } from './server.mjs';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

const recordings = join(process.env.TABLECHAT_TEST_DATA ?? '', 'anthropic-streams');
export const hasRecordings = Boolean(process.env.TABLECHAT_TEST_DATA) && existsSync(recordings);

// The files lack the blank line that ends their last event.
function recordedEvents(name) {
  const text = readFileSync(join(recordings, `${name}_response.txt`), 'utf8');
  return `${text.trimEnd()}\n\n`.split(/(?<=\n\n)/);
}

function textsOf(blocks) {
  return blocks.filter((block) => block.type === 'text').map((block) => block.text);
}

function summarise({ system, messages }) {
  const asked = messages.filter(({ role }) => role === 'user');
  const results = blocksOf(messages.at(-1).content).filter(({ type }) => type === 'tool_result');
  return {
    system: textsOf(blocksOf(system ?? [])).join(''),
    question: textsOf(asked.flatMap(({ content }) => blocksOf(content))).at(-1),
    toolResults: results.map((result) => ({
      id: result.tool_use_id,
      text: textsOf(blocksOf(result.content ?? [])).join(''),
      isError: result.is_error === true,
    })),
  };
}

function errorBody({ status, error }) {
  const details = { type: ERROR_TYPES[status] ?? 'api_error', message: 'Scripted', ...error };
  const envelope = status === 413 ? {} : { type: 'error', request_id: 'req_standin' };
  return { ...envelope, error: details };
}

export async function startModel({ tls, contextTokens } = {}) {
  const signer = new Signer();
  const model = await startStandin(tls, {
    checkHead,
    accept(request) {
      checkBody(request, { contextTokens, isPaused: (body) => signer.isPaused(body) });
      signer.check(request.body);
      return summarise(request.body);
    },
    errorBody(turn, request) {
      if (turn.error?.message?.includes(UNBOUND) && !turn.isRejection) signer.release(request.body);
      return errorBody(turn);
    },
    events: (turn, { body }) =>
      turn.recorded ? recordedEvents(turn.recorded) : turnEvents(turn, body, signer),
  });
  return { ...model, settings: { 'base-url': model.url, 'api-key': model.apiKey } };
}
