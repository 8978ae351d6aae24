// How each server departs from OpenAI's own. These follow the servers' sources, documents and bug
// reports; none was recorded from a live server.
//
// What it takes:
//   path          below the origin; `query` follows it, and `keyHeader` holds the key
//   keyless       ignores the key
//   limitField    the only name for the limit on an answer that it honours
//   refuses       (body) => [status, error] or undefined
//   templated     roles must alternate, as a local model's chat template may demand
//   images        the formats that it reads
//   window        tokens past which it drops the rest in silence; `overflow` is an error instead
// What it sends:
//   index         'none' or 'zero' in place of each call's position
//   whole         a call comes in one delta; `objectArguments` as an object
//   noIds         ids are empty
//   callsEndIn    the finish reason after calls
//   thinking      the field for thinking, or 'content' for <think> tags
//   signature     the key of extra_content, which must come back; `signsApart` in its own delta
//   filterChunks  chunks with no choice or no delta
//   noUsage, noDone
//   wrapError     (error, status) => the body

const ALL_IMAGES = ['png', 'jpeg', 'webp', 'gif'];

const openai = {
  path: '/v1',
  limitField: 'max_completion_tokens',
  images: ALL_IMAGES,
  settings: { 'max-tokens-field': 'max_completion_tokens' },
  overflow: () => ({ message: 'Your input exceeds the context window.', code: 'context_length_exceeded' }),
  wrapError: (error) => ({ error: { type: 'invalid_request_error', param: null, code: null, ...error } }),
};

const local = { ...openai, keyless: true, templated: true, limitField: 'max_tokens', settings: {} };

const ollama = {
  ...local,
  whole: true,
  thinking: 'reasoning',
  images: ['png', 'jpeg', 'webp'],
  overflow: undefined,
  window: 4096,
};

const llamaCpp = {
  ...local,
  thinking: 'reasoning_content',
  overflow: (tokens, window) => ({
    message: 'the request exceeds the available context size, try increasing it',
    type: 'exceed_context_size_error',
    n_prompt_tokens: tokens,
    n_ctx: window,
  }),
  wrapError: (error, code) => ({ error: { type: 'server_error', code, ...error } }),
};

const vllm = {
  ...local,
  thinking: 'reasoning',
  overflow: (tokens, window) => ({
    message: `This model's maximum context length is ${window} tokens. You requested ${tokens}.`,
  }),
  wrapError: (error, code) => ({ error: { type: 'BadRequestError', code, ...error } }),
};

const gemini = {
  ...openai,
  path: '/v1beta/openai',
  limitField: 'max_tokens',
  index: 'none',
  whole: true,
  callsEndIn: 'stop',
  signature: 'google',
  settings: {},
  wrapError: (error, code) => [{ error: { code, status: 'INVALID_ARGUMENT', ...error } }],
};

const withTools = (status, error) => (body) => body.tools && [status, error];

export const MODES = {
  openai,
  'gpt-5.6': {
    ...openai,
    settings: { ...openai.settings, 'reasoning-effort': 'none' },
    refuses: (body) =>
      body.tools &&
      body.reasoning_effort !== 'none' && [
        400,
        { message: 'Function tools are not supported with reasoning.', param: 'reasoning_effort' },
      ],
  },
  ollama,
  'ollama-no-index': { ...ollama, index: 'none' },
  'ollama-index-zero': { ...ollama, index: 'zero', callsEndIn: 'stop' },
  'llama.cpp': llamaCpp,
  'llama.cpp-think-tags': { ...llamaCpp, thinking: 'content' },
  'llama.cpp-object-arguments': { ...llamaCpp, whole: true, objectArguments: true },
  vllm,
  'vllm-old': {
    ...vllm,
    thinking: 'reasoning_content',
    callsEndIn: 'stop',
    wrapError: (error, code) => ({ object: 'error', type: 'BadRequestError', code, ...error }),
  },
  azure: {
    ...openai,
    path: '/openai/deployments/shop',
    query: '?api-version=2024-10-21',
    keyHeader: 'api-key',
    filterChunks: true,
    settings: { ...openai.settings, 'api-version': '2024-10-21', 'api-key-header': 'api-key' },
  },
  'azure-v1': { ...openai, path: '/openai/v1', filterChunks: true },
  gemini,
  'gemini-vertex': {
    ...gemini,
    signature: 'vertex',
    signsApart: true,
    noIds: true,
    noUsage: true,
    noDone: true,
    settings: { 'stream-usage': false },
    refuses: (body) =>
      body.stream_options && [400, { message: 'Unknown name "stream_options": Cannot find field.' }],
  },
};

/** Servers that were started without what tools need. */
export const TOOLLESS_MODES = {
  'llama.cpp-no-jinja': {
    ...llamaCpp,
    refuses: withTools(500, { message: 'tools param requires --jinja flag' }),
  },
  'vllm-no-tool-parser': {
    ...vllm,
    refuses: withTools(400, {
      message: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser',
    }),
  },
};
