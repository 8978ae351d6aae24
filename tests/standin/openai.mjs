// A strict stand-in for OpenAI's chat completions and the servers that imitate it, on loopback.
//
// startModel({ mode?, tls?, contextTokens? }) takes a name from openai-modes.mjs. server.mjs tells
// what it gives. It plays the turns that anthropic.mjs describes, but for these:
//   stop    a finish reason; by default the mode's own after calls, else 'stop'
//   usage   fields laid over counts that are guessed from the request
//   blocks  text, thinking and calls; { block } is any delta, as it is
import { randomBytes } from 'node:crypto';

import { MODES, TOOLLESS_MODES } from './openai-modes.mjs';
import { checkBody, checkHead } from './openai-rules.mjs';
import { blocksOfTurn, ensure, resolved, startStandin } from './server.mjs';

const FAILURE = 'Error: ';

const newId = (prefix) => `${prefix}_${randomBytes(12).toString('hex')}`;

/** One event of a stream. */
export const data = (value) => `data: ${JSON.stringify(value)}\n\n`;

function chunk(fields) {
  const id = 'chatcmpl-standin';
  return data({ id, object: 'chat.completion.chunk', obfuscation: 'x', usage: null, ...fields });
}

/** An event with one choice. */
export function delta(fields, reason = null) {
  return chunk({ choices: [{ index: 0, delta: fields, finish_reason: reason }] });
}

// Tokens are guessed at four bytes each, and images count for none.
function countTokens(raw) {
  return Math.ceil(Buffer.byteLength(raw.replaceAll(/;base64,[^"]*/g, '')) / 4);
}

async function* thinkingDeltas(pieces, { thinking: field }) {
  if (field === 'content') yield* ['\n<th', 'ink>'].map((content) => ({ content }));
  for await (const piece of resolved(pieces)) if (field) yield { [field]: piece };
  if (field === 'content') yield* ['<', '</thi', 'nk>\n', '\n'].map((content) => ({ content }));
}

async function* callDeltas(spec, position, mode, signatures) {
  const index = { none: undefined, zero: 0, position }[mode.index ?? 'position'];
  const part = (fields) => ({ tool_calls: [{ index, ...fields }] });
  const pieces = spec.json ?? JSON.stringify(spec.input ?? {}).match(/.{1,23}/gsu);
  const head = { id: mode.noIds ? '' : (spec.id ?? newId('call')), type: 'function' };
  if (!mode.whole) {
    yield part({ ...head, function: { name: spec.tool, arguments: '' } });
    for await (const piece of resolved(pieces)) yield part({ function: { arguments: piece } });
    return;
  }
  const json = (await Promise.all([pieces].flat())).join('');
  const signature = newId('signature');
  signatures.set(signature, spec.tool + json);
  const extra = mode.signature && { extra_content: { [mode.signature]: { thought_signature: signature } } };
  const call = { name: spec.tool, arguments: mode.objectArguments ? JSON.parse(json) : json };
  yield part({ ...head, function: call, ...(!mode.signsApart && extra) });
  if (mode.signsApart) yield part(extra);
}

async function* turnDeltas(blocks, mode, signatures) {
  let calls = 0;
  yield { role: 'assistant', content: null, refusal: null, tool_calls: null };
  for (const block of blocks) {
    if ('tool' in block) yield* callDeltas(block, calls++, mode, signatures);
    else if ('thinking' in block) yield* thinkingDeltas(block.thinking, mode);
    else if ('block' in block) yield block.block;
    else for await (const content of resolved(block.text)) yield { content };
  }
}

async function* turnEvents(turn, { raw, body }, mode, signatures) {
  const blocks = blocksOfTurn(turn);
  const verdict = chunk({ choices: [{ index: 0, finish_reason: null, content_filter_results: {} }] });
  yield ': waiting\n\n';
  if (mode.filterChunks) yield chunk({ choices: [], prompt_filter_results: [{ prompt_index: 0 }] });
  for await (const fields of turnDeltas(blocks, mode, signatures)) {
    yield delta(fields);
    if (mode.filterChunks) yield verdict;
  }
  if (typeof turn.fault === 'object') yield data([mode.wrapError(turn.fault, 500)].flat()[0]);
  if (turn.fault) return;
  const hasCalls = blocks.some((block) => 'tool' in block);
  yield delta({}, turn.stop ?? (hasCalls ? (mode.callsEndIn ?? 'tool_calls') : 'stop'));
  if (body.stream_options?.include_usage && !mode.noUsage) {
    const read = Math.min(countTokens(raw), mode.window ?? Infinity);
    yield chunk({ choices: [], usage: { prompt_tokens: read, completion_tokens: 5, ...turn.usage } });
  }
  if (!mode.noDone) yield 'data: [DONE]\n\n';
}

function summarise({ messages }) {
  const spoke = messages.findLastIndex(({ role }) => role === 'assistant');
  const results = messages.slice(spoke + 1).filter(({ role }) => role === 'tool');
  const asked = messages.findLast(({ role, content }) => role === 'user' && !Array.isArray(content));
  return {
    system: messages[0].role === 'system' ? messages[0].content : '',
    question: asked.content.split('\n\n').at(-1),
    toolResults: results.map(({ tool_call_id: id, content }) => {
      const isError = content.startsWith(FAILURE);
      return { id, text: content.slice(isError ? FAILURE.length : 0), isError };
    }),
  };
}

export async function startModel({ mode: name = 'openai', tls, contextTokens } = {}) {
  const usual = MODES[name] ?? TOOLLESS_MODES[name];
  const mode = { ...usual, window: contextTokens ?? usual.window };
  const signatures = new Map();
  const model = await startStandin(tls, {
    checkHead: (incoming, apiKey) => checkHead(incoming, apiKey, mode),
    accept({ body, raw }) {
      checkBody(body, mode, signatures);
      const tokens = countTokens(raw);
      const overflow = tokens > mode.window && mode.overflow?.(tokens, mode.window);
      ensure(!overflow, overflow?.message, 400, overflow);
      return summarise(body);
    },
    errorBody: ({ status, error }) => mode.wrapError({ message: 'Scripted', ...error }, status),
    events: (turn, request) => turnEvents(turn, request, mode, signatures),
  });
  const settings = {
    provider: 'openai',
    name: 'standin',
    'base-url': model.url + mode.path,
    'api-key': mode.keyless ? undefined : model.apiKey,
    ...mode.settings,
  };
  return { ...model, settings };
}
