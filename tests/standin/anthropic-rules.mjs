// What the Messages API rejects. Each check throws a Rejection.
import { ensure } from './server.mjs';

const VERSIONS = ['2026-10-21', '2023-06-01'];
const BETAS = ['thinking-binding-controls-2026-08-01'];
const SAMPLING = ['temperature', 'top_p', 'top_k'];
const BODY_KEYS = [
  ...['model', 'max_tokens', 'messages', 'stream', 'system', 'tools', 'tool_choice', 'thinking'],
  ...['output_config', 'stop_sequences', 'cache_control', 'metadata', ...SAMPLING],
];
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
const IMAGE_STARTS = {
  'image/jpeg': /^\xff\xd8\xff/,
  'image/png': /^\x89PNG/,
  'image/gif': /^GIF8/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

// `binds`: signatures bind the prefix. `off`: the thinking type that turns thinking off.
const STRICTEST = { generation: 5, binds: true, forcesTools: false, off: undefined };
const older = (generation) => ({ generation, binds: false, forcesTools: true, off: 'disabled' });
const MODELS = new Map([
  ['claude-opus-5-6', STRICTEST],
  ['claude-sonnet-5-6', STRICTEST],
  ['claude-opus-5-5', STRICTEST],
  ['claude-fable-5-2', STRICTEST],
  ['claude-fable-5-1', STRICTEST],
  ['claude-sonnet-5-5', { ...STRICTEST, off: 'between_tools' }],
  ['claude-haiku-5-5', { ...older(5), binds: true }],
  ['claude-fable-5', { ...older(5), off: undefined }],
  ['claude-opus-5', older(5)],
  ['claude-sonnet-5', older(5)],
  ['claude-opus-4-8', older(4.8)],
  ['claude-opus-4-7', older(4.7)],
  ['claude-opus-4-6', older(4.6)],
  ['claude-sonnet-4-6', older(4.6)],
  ['claude-opus-4-5', older(4.5)],
  ['claude-sonnet-4-5', { ...older(4.5), noEffort: true }],
  ['claude-haiku-4-5', { ...older(4.5), noEffort: true }],
]);

export function traitsOf(model) {
  return MODELS.get(model);
}

export function blocksOf(content) {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

export function isThinking(block) {
  return block.type === 'thinking' || block.type === 'redacted_thinking';
}

function isObject(value) {
  return value !== null && typeof value === 'object' && !Array.isArray(value);
}

function matches(pattern, value) {
  return typeof value === 'string' && pattern.test(value);
}

function checkKeys(value, path, required, optional = []) {
  const prefix = path ? `${path}.` : '';
  ensure(isObject(value), `${path}: Input should be a valid dictionary`);
  for (const key of required) ensure(key in value, `${prefix}${key}: Field required`);
  for (const key of Object.keys(value)) {
    const known = required.includes(key) || optional.includes(key);
    ensure(known, `${prefix}${key}: Extra inputs are not permitted`);
    ensure(value[key] !== null, `${prefix}${key}: Input should not be null`);
  }
}

function checkList(list, path, check) {
  ensure(Array.isArray(list), `${path}: Input should be a valid list`);
  list.forEach((item, index) => check(item, `${path}.${index}`));
}

export function checkHead({ method, url, headers }, apiKey) {
  ensure(method === 'POST' && url === '/v1/messages', 'Not found', 404);
  const key = headers['x-api-key'] ?? headers.authorization?.match(/^Bearer (.*)/)?.[1];
  ensure(key === apiKey, 'invalid x-api-key', 401);
  ensure(VERSIONS.includes(headers['anthropic-version']), 'anthropic-version: missing or unknown');
  ensure(matches(/^application\/json\b/, headers['content-type']), 'content-type: must be JSON');
  for (const beta of headers['anthropic-beta']?.split(',') ?? [])
    ensure(BETAS.includes(beta.trim()), `anthropic-beta: Unexpected value ${beta}`);
}

function checkPropertyNames(schema, path) {
  if (schema === null || typeof schema !== 'object') return;
  const { properties = {}, ...rest } = schema;
  ensure(isObject(properties), `${path}.properties: JSON schema is invalid`);
  for (const name of Object.keys(properties))
    ensure(/^[\w.-]{1,64}$/.test(name), `${path}.properties: Property keys should match pattern`);
  for (const child of [...Object.values(properties), ...Object.values(rest)])
    checkPropertyNames(child, path);
}

function checkTool(tool, path) {
  checkKeys(tool, path, ['name', 'input_schema'], ['description', 'strict', 'cache_control']);
  ensure(matches(/^[\w-]{1,128}$/, tool.name), `${path}.name: String should match pattern`);
  const schema = tool.input_schema;
  ensure(schema.type === 'object', `${path}.input_schema.type: Input should be 'object'`);
  ensure(
    !(schema.oneOf || schema.anyOf || schema.allOf),
    `${path}.input_schema: does not support oneOf, allOf, or anyOf at the top level`,
  );
  ensure(
    !tool.strict || schema.additionalProperties === false,
    `${path}: a strict tool needs additionalProperties: false`,
  );
  checkPropertyNames(schema, `${path}.input_schema`);
}

function checkTools({ tools = [], tool_choice: choice }, traits) {
  checkList(tools, 'tools', checkTool);
  const names = new Set(tools.map(({ name }) => name));
  ensure(names.size === tools.length, 'tools: Tool names must be unique');
  if (choice === undefined) return;
  const optional = choice.type === 'none' ? [] : ['disable_parallel_tool_use'];
  checkKeys(choice, 'tool_choice', choice.type === 'tool' ? ['type', 'name'] : ['type'], optional);
  const types = ['auto', 'none', ...(traits.forcesTools ? ['any', 'tool'] : [])];
  ensure(types.includes(choice.type), 'tool_choice: this type is not supported for this model');
}

function checkText(block, path) {
  checkKeys(block, path, ['type', 'text'], ['cache_control', 'citations']);
  ensure(typeof block.text === 'string', `${path}.text: Input should be a valid string`);
  ensure(block.text !== '', `${path}: text content blocks must be non-empty`);
  ensure(block.text.trim(), `${path}: text content blocks must contain non-whitespace text`);
}

function checkUserText(block, path) {
  checkText(block, path);
  ensure(!block.citations?.length, `${path}.citations: not permitted on user text`);
}

function checkImage(block, path) {
  checkKeys(block, path, ['type', 'source'], ['cache_control']);
  checkKeys(block.source, `${path}.source`, ['type', 'media_type', 'data']);
  const { data, media_type: type } = block.source;
  ensure(matches(/^[A-Za-z0-9+/]+=*$/, data), `${path}.source.data: invalid base64 data`);
  ensure(data.length <= 10 * 1024 * 1024, `${path}.source.data: image exceeds 10 MB maximum`);
  const start = Buffer.from(data.slice(0, 16), 'base64').toString('latin1');
  ensure(IMAGE_STARTS[type]?.test(start), `${path}: Image does not match the provided media type`);
}

function checkToolUse(block, path) {
  checkKeys(block, path, ['type', 'id', 'name', 'input'], ['caller', 'cache_control']);
  ensure(matches(/^[\w-]+$/, block.id), `${path}.id: String should match pattern`);
  ensure(
    matches(/^.{1,200}$/s, block.name),
    `${path}.name: String should have 1 to 200 characters`,
  );
  ensure(isObject(block.input), `${path}.input: Input should be a valid dictionary`);
}

function checkToolResult(block, path) {
  checkKeys(block, path, ['type', 'tool_use_id'], ['content', 'is_error', 'cache_control']);
  const content = blocksOf(block.content || []);
  checkBlocks(content, `${path}.content`, 'result');
  ensure(
    content.every((inner) => !inner.cache_control),
    `${path}.content: cache_control may not be specified within tool_result.content`,
  );
  ensure(
    !block.is_error || (content.length > 0 && content.every(({ type }) => type === 'text')),
    `${path}: content must be non-empty text if is_error is true`,
  );
}

const unchecked = () => {};
const INPUT_BLOCKS = {
  text: checkUserText,
  image: checkImage,
  document: unchecked,
  search_result: unchecked,
};
const BLOCKS = {
  system: { text: checkText },
  result: INPUT_BLOCKS,
  user: { ...INPUT_BLOCKS, tool_result: checkToolResult },
  assistant: {
    text: checkText,
    tool_use: checkToolUse,
    thinking: (block, path) => checkKeys(block, path, ['type', 'thinking', 'signature']),
    redacted_thinking: (block, path) => checkKeys(block, path, ['type', 'data']),
    server_tool_use: unchecked,
    web_search_tool_result: unchecked,
  },
};

function checkBlocks(blocks, listPath, place) {
  checkList(blocks, listPath, (block, path) => {
    const check = BLOCKS[place][block?.type];
    ensure(check, `${path}: a block of type ${block?.type} is not permitted in ${place} content`);
    check(block, path);
  });
}

function checkMessage(message, path) {
  checkKeys(message, path, ['role', 'content']);
  const { role, content } = message;
  ensure(['user', 'assistant', 'system'].includes(role), `${path}: Unexpected role "${role}"`);
  ensure(content.length > 0, `${path}: all messages must have non-empty content`);
  checkBlocks(blocksOf(content), `${path}.content`, role);
  ensure(
    !isThinking(blocksOf(content).at(-1)),
    `${path}: The final block in an assistant message cannot be \`thinking\``,
  );
}

function mergeNeighbours(messages) {
  const merged = [];
  for (const [at, { role, content }] of messages.entries()) {
    if (merged.at(-1)?.role !== role) merged.push({ role, blocks: [], path: `messages.${at}` });
    merged.at(-1).blocks.push(...blocksOf(content));
  }
  return merged;
}

function checkToolPairs(turns) {
  const seen = new Set();
  let calls = [];
  for (const { blocks, path } of [...turns, { blocks: [], path: 'messages' }]) {
    const results = blocks.filter(({ type }) => type === 'tool_result');
    const ids = results.map((result) => result.tool_use_id);
    for (const id of ids) ensure(calls.includes(id), `${path}: unexpected \`tool_use_id\` ${id}`);
    ensure(new Set(ids).size === ids.length, `${path}: each tool_use must have a single result`);
    ensure(
      ids.length === calls.length && results.every((result, index) => blocks[index] === result),
      `${path}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`,
    );
    calls = blocks.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
    for (const id of calls) {
      ensure(!seen.has(id), `${path}: \`tool_use\` ids must be unique`);
      seen.add(id);
    }
  }
}

function checkMessages(body, traits, isPaused) {
  const { messages } = body;
  checkList(messages, 'messages', checkMessage);
  ensure(messages.length > 0, 'messages: at least one message is required');
  ensure(messages.length <= 100_000, 'messages: at most 100000 messages are permitted');
  const turns = mergeNeighbours(messages);
  turns.forEach(({ role, path }, at) => {
    const placed = turns[at - 1]?.role === 'user' && turns[at + 1]?.role !== 'user';
    ensure(
      role !== 'system' || (placed && traits.generation >= 4.8),
      `${path}: use the top-level 'system' parameter`,
    );
  });
  checkToolPairs(turns);
  ensure(
    turns.at(-1).role !== 'assistant' || traits.generation < 4.6 || isPaused(body),
    'This model does not support assistant message prefill',
  );
}

function checkCacheMarks(body) {
  const blocks = body.messages.flatMap(({ content }) => blocksOf(content));
  const holders = [...(body.tools ?? []), ...blocksOf(body.system || []), ...blocks, body];
  const marks = holders.map((holder) => holder.cache_control).filter(Boolean);
  ensure(marks.length <= 4, 'A maximum of 4 blocks with cache_control may be provided');
  let shortSeen = false;
  for (const mark of marks) {
    checkKeys(mark, 'cache_control', ['type'], ['ttl']);
    const { type, ttl = '5m' } = mark;
    ensure(type === 'ephemeral' && ['5m', '1h'].includes(ttl), 'cache_control: invalid value');
    ensure(ttl === '5m' || !shortSeen, "cache_control: ttl='1h' must not come after ttl='5m'");
    shortSeen ||= ttl === '5m';
  }
}

function checkThinking({ thinking, output_config: config = {}, max_tokens: limit }, traits) {
  checkKeys(config, 'output_config', [], ['effort']);
  const { effort } = config;
  ensure(
    effort === undefined || (EFFORTS.includes(effort) && !traits.noEffort),
    'output_config.effort: not supported',
  );
  if (thinking === undefined) return;
  checkKeys(thinking, 'thinking', ['type'], ['budget_tokens', 'display', 'block_binding']);
  const { type, budget_tokens: budget } = thinking;
  const supported = {
    adaptive: traits.generation >= 4.6,
    enabled: traits.generation < 4.7 && budget >= 1024 && budget < limit,
    [traits.off]: traits.generation < 5 || !['xhigh', 'max'].includes(effort),
  };
  ensure(supported[type], 'thinking: not supported for this model');
}

function checkOptions({ body, raw, headers }, traits) {
  const most = traits.generation < 4.6 ? 64_000 : 128_000;
  const whole = Number.isInteger(body.max_tokens) && !/"max_tokens"\s*:\s*\d+[.eE]/.test(raw);
  ensure(whole, 'max_tokens: Input should be a valid integer');
  ensure(body.max_tokens >= 1, 'max_tokens: Input should be at least 1');
  ensure(body.max_tokens <= most, `max_tokens: ${body.max_tokens} > ${most}, which is the maximum`);
  ensure(body.stream === true, 'stand-in: only streaming is implemented');
  const samples = headers['anthropic-version'] === '2023-06-01' && traits.generation < 4.7;
  for (const key of SAMPLING) ensure(samples || !(key in body), `${key}: not supported`);
  if (body.metadata === undefined) return;
  checkKeys(body.metadata, 'metadata', [], ['user_id']);
  ensure(matches(/^[^@]{0,512}$/, body.metadata.user_id ?? ''), 'metadata.user_id: invalid value');
}

// Tokens are guessed at four bytes each, and images count for none.
function checkSize(raw, limit) {
  const text = raw.replaceAll(/"data":"[^"]*"/g, '');
  const tokens = Math.ceil(Buffer.byteLength(text) / 4);
  ensure(tokens <= limit, `prompt is too long: ${tokens} tokens > ${limit} maximum`);
}

export function checkBody(request, { contextTokens, isPaused }) {
  const { body } = request;
  checkKeys(body, '', ['model', 'max_tokens', 'messages'], BODY_KEYS);
  const traits = traitsOf(body.model);
  ensure(traits, `model: ${body.model}`, 404);
  checkOptions(request, traits);
  checkThinking(body, traits);
  checkTools(body, traits);
  checkBlocks(blocksOf(body.system || []), 'system', 'system');
  checkMessages(body, traits, isPaused);
  checkCacheMarks(body);
  checkSize(request.raw, contextTokens ?? (traits.generation < 4.6 ? 200_000 : 1_000_000));
}
