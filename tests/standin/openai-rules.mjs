// What a chat completions server rejects. Each check throws a Rejection. Where one server is
// stricter than the rest and no setting is needed to satisfy it, its rule holds in every mode.
import { ensure } from './server.mjs';

const NAME = /^[a-zA-Z0-9_-]{1,64}$/;
const LIMIT_FIELDS = ['max_tokens', 'max_completion_tokens'];
const BODY_KEYS = ['stream_options', 'tools', 'reasoning_effort', ...LIMIT_FIELDS];

const isObject = (value) => value?.constructor === Object;
const isName = (value) => typeof value === 'string' && NAME.test(value);

function checkKeys(value, what, required, optional = []) {
  ensure(isObject(value), `${what} must be an object`);
  for (const key of required) ensure(key in value, `Missing required parameter: ${what}.${key}`);
  for (const key of Object.keys(value)) {
    ensure([...required, ...optional].includes(key), `Unknown parameter: ${what}.${key}`);
  }
}

export function checkHead({ method, url, headers }, apiKey, mode) {
  const path = `${mode.path}/chat/completions${mode.query ?? ''}`;
  ensure(method === 'POST' && url === path, `Unknown request URL: ${method} ${url}`, 404);
  ensure(headers['content-type'] === 'application/json', 'The body must be JSON');
  const sent = headers[mode.keyHeader ?? 'authorization'];
  const wanted = mode.keyHeader ? apiKey : `Bearer ${apiKey}`;
  ensure(mode.keyless || sent === wanted, `Incorrect API key provided: ${sent}`, 401);
}

function checkSchema(schema) {
  ensure(schema.type !== 'array' || schema.items, 'Invalid schema: array schema missing items');
  const inner = [...Object.values(schema.properties ?? {}), schema.items, ...(schema.anyOf ?? [])];
  inner.filter(isObject).forEach(checkSchema);
}

function checkTools(tools) {
  ensure(tools.length >= 1 && tools.length <= 128, 'tools must have 1 to 128 items');
  for (const tool of tools) {
    checkKeys(tool, 'tool', ['type', 'function']);
    checkKeys(tool.function, 'function', ['name'], ['description', 'parameters']);
    const { name, parameters } = tool.function;
    ensure(tool.type === 'function' && isName(name), `Invalid tool name: ${name}`);
    const combines = ['anyOf', 'oneOf', 'allOf'].some((key) => key in parameters);
    ensure(parameters.type === 'object' && !combines, 'The schema must be of type object');
    checkSchema(parameters);
  }
}

function checkPart(part, mode) {
  checkKeys(part, 'part', ['type', part.type]);
  if (part.type === 'text') return;
  const [, format] = /^data:image\/(\w+);base64,[\w+/]+=*$/.exec(part.image_url?.url) ?? [];
  ensure(mode.images.includes(format), 'invalid image input');
}

function parsesToObject(text) {
  try {
    return typeof text === 'string' && isObject(JSON.parse(text));
  } catch {
    return false;
  }
}

function checkCall(call, mode, signatures) {
  checkKeys(call, 'call', ['id', 'type', 'function'], mode.signature ? ['extra_content'] : []);
  checkKeys(call.function, 'function', ['name', 'arguments']);
  ensure(/^.{1,40}$/.test(call.id) && call.type === 'function', `Invalid call id: ${call.id}`);
  ensure(isName(call.function.name), `Invalid tool name: ${call.function.name}`);
  ensure(parsesToObject(call.function.arguments), 'invalid tool call arguments');
  if (!mode.signature) return;
  const signed = signatures.get(call.extra_content?.[mode.signature]?.thought_signature);
  ensure(
    signed === call.function.name + call.function.arguments,
    'Function call is missing a thought_signature',
  );
}

function checkMessage(message, at, mode, signatures) {
  const { role, content, tool_calls: calls } = message;
  const more = { system: [], user: [], assistant: ['tool_calls'], tool: ['tool_call_id'] }[role];
  ensure(more, `Invalid role: ${role}`);
  checkKeys(message, `messages[${at}]`, ['role', 'content'], more);
  ensure(role !== 'system' || at === 0, 'System message must be at the beginning');
  if (role === 'user' && Array.isArray(content)) content.forEach((part) => checkPart(part, mode));
  else ensure(typeof content === 'string' || (calls && content === null), 'invalid message content');
  ensure(calls === undefined || calls.length > 0, 'tool_calls must not be empty');
  calls?.forEach((call) => checkCall(call, mode, signatures));
}

function checkOrder(messages, mode) {
  let unanswered = [];
  let previous;
  for (const { role, tool_calls: calls = [], tool_call_id: id } of [...messages, {}]) {
    if (role === 'tool') {
      ensure(unanswered.includes(id), "A 'tool' message must answer a preceding call");
      unanswered = unanswered.filter((other) => other !== id);
    } else {
      ensure(unanswered.length === 0, "'tool_calls' must be followed by tool messages");
      ensure(!mode.templated || role !== previous, 'Conversation roles must alternate', 500);
      unanswered = calls.map((call) => call.id);
      ensure(new Set(unanswered).size === calls.length, 'Duplicate tool call id');
    }
    previous = role;
  }
  ensure(['user', 'tool'].includes(messages.at(-1)?.role), 'The last message must not be a reply');
}

function checkLimit(body, { limitField }) {
  ensure(
    limitField === 'max_tokens' || !('max_tokens' in body),
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use " +
      "'max_completion_tokens' instead.",
    400,
    { param: 'max_tokens', code: 'unsupported_parameter' },
  );
  // A real server that ignores the other name would write without limit.
  const given = LIMIT_FIELDS.filter((field) => field in body);
  ensure(given.length === 1 && body[limitField] >= 1, `stand-in: send ${limitField} alone`);
}

/** `signatures` maps each one issued to the name and arguments of its call. */
export function checkBody(body, mode, signatures) {
  checkKeys(body, 'body', ['model', 'messages', 'stream'], BODY_KEYS);
  ensure(body.model === 'standin', `The model ${body.model} does not exist`, 404);
  ensure(body.stream === true, 'stand-in: only streaming is implemented');
  const [status, refusal] = mode.refuses?.(body) || [];
  ensure(!refusal, refusal?.message, status, refusal);
  checkLimit(body, mode);
  if ('stream_options' in body) checkKeys(body.stream_options, 'stream_options', ['include_usage']);
  if ('tools' in body) checkTools(body.tools);
  body.messages.forEach((message, at) => checkMessage(message, at, mode, signatures));
  checkOrder(body.messages, mode);
}
