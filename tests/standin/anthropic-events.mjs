// Turns a scripted turn (see anthropic.mjs) into the events of a Messages stream.
import { randomBytes } from 'node:crypto';

import { blocksOfTurn, resolved } from './server.mjs';

function newId(prefix) {
  return `${prefix}_${randomBytes(12).toString('hex')}`;
}

// One event, padded inside its closing brace as the service pads them.
export function event(type, fields = {}) {
  const json = JSON.stringify({ type, ...fields });
  return `event: ${type}\ndata: ${json.slice(0, -1)}${' '.repeat(json.length % 7)}}\n\n`;
}

// An empty input is sent as no text at all.
function inputPieces(input = {}) {
  const json = JSON.stringify(input);
  return json === '{}' ? [] : json.match(/.{1,23}/gsu);
}

function parseInput(json) {
  try {
    return JSON.parse(json || '{}');
  } catch {
    return json;
  }
}

// Each of these yields a block's opening form and then its deltas, and tells `reply` what the
// client should hold at the end.
async function* textParts(spec, reply) {
  const block = { type: 'text', text: '' };
  yield block;
  for await (const text of resolved(spec.text)) {
    block.text += text;
    yield { type: 'text_delta', text };
  }
  reply.add(block);
}

async function* thinkingParts(spec, reply) {
  const block = { type: 'thinking', thinking: '', signature: '' };
  yield block;
  for await (const thinking of resolved(spec.thinking)) {
    block.thinking += thinking;
    yield { type: 'thinking_delta', thinking };
  }
  yield { type: 'signature_delta', signature: reply.sign(block.thinking) };
}

async function* toolParts(spec, reply) {
  const block = { type: 'tool_use', id: spec.id ?? newId('toolu'), name: spec.tool, input: {} };
  yield { ...block, caller: { type: 'direct' } };
  let json = '';
  for await (const piece of resolved(['', spec.json ?? inputPieces(spec.input)].flat())) {
    json += piece;
    yield { type: 'input_json_delta', partial_json: piece };
  }
  reply.add({ ...block, input: parseInput(json) });
}

function literalParts({ block, deltas = [] }, reply) {
  const json = deltas.map((delta) => delta.partial_json ?? '').join('');
  reply.add(json ? { ...block, input: parseInput(json) } : block);
  return [block, ...deltas];
}

function partsOf(spec, reply) {
  if ('text' in spec) return textParts(spec, reply);
  if ('thinking' in spec) return thinkingParts(spec, reply);
  if ('tool' in spec) return toolParts(spec, reply);
  if ('block' in spec) return literalParts(spec, reply);
  if (spec.redacted) return [{ type: 'redacted_thinking', data: reply.sign(undefined) }];
  throw new Error(`not a block: ${JSON.stringify(spec)}`);
}

async function* blockEvents(spec, index, reply) {
  let started = false;
  for await (const part of partsOf(spec, reply)) {
    if (started) {
      yield event('content_block_delta', { index, delta: part });
    } else {
      yield event('content_block_start', { index, content_block: part });
      yield event('ping');
      started = true;
    }
  }
  if (!spec.unfinished) yield event('content_block_stop', { index });
}

function ending(turn, blocks) {
  const reason = turn.stop ?? (blocks.some((block) => 'tool' in block) ? 'tool_use' : 'end_turn');
  const refusal = { type: 'refusal', category: turn.category ?? null, explanation: null };
  return {
    stop_reason: reason,
    stop_sequence: null,
    stop_details: reason === 'refusal' ? refusal : null,
  };
}

export async function* turnEvents(turn, body, signer) {
  const blocks = blocksOfTurn(turn);
  const usage = { input_tokens: 10, output_tokens: 5, ...turn.usage };
  const reply = signer.begin(body);
  yield event('message_start', {
    message: {
      id: newId('msg'),
      type: 'message',
      role: 'assistant',
      model: body.model,
      content: [],
      stop_reason: null,
      stop_sequence: null,
      usage: { ...usage, output_tokens: 1 },
    },
  });
  for (const [index, block] of blocks.entries()) yield* blockEvents(block, index, reply);
  if (typeof turn.fault === 'object') yield event('error', { error: turn.fault });
  if (turn.fault) return;
  if (turn.stop === 'pause_turn') reply.pause();
  yield event('message_delta', {
    delta: ending(turn, blocks),
    usage: { output_tokens: usage.output_tokens },
  });
  yield event('message_stop');
}
