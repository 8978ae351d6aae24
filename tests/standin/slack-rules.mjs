// What Slack's Web API refuses, and what it would take but tablechat must never send: anything
// that could ping, link or unfurl. Each check throws a Refusal with Slack's code for it.

export class Refusal extends Error {
  constructor(code, why) {
    super(`${code}: ${why}`);
    this.code = code;
  }
}

export function ensure(condition, code, why) {
  if (!condition) throw new Refusal(code, why);
}

const valid = (condition, why) => ensure(condition, 'invalid_blocks', why);

function only(object, names, code = 'invalid_blocks') {
  const others = Object.keys(object).filter((name) => !names.includes(name));
  ensure(others.length === 0, code, `unknown field ${others}`);
}

function sized(value, most, what) {
  const size = typeof value === 'string' ? [...value].length : value?.length;
  valid(size >= 1 && size <= most, `${what} has a length of ${size}`);
}

function unique(values, what) {
  valid(new Set(values).size === values.length, `${what} is repeated`);
}

function checkInline(element, { isEdit, isPreformatted }) {
  if (element.type === 'user' && isEdit && !isPreformatted) {
    only(element, ['type', 'user_id']);
    return valid(/^[UW][A-Z0-9]+$/.test(element.user_id), 'not a user');
  }
  valid(element.type === 'text', `a ${element.type} element could ping or link`);
  only(element, ['type', 'text', 'style']);
  only(element.style ?? {}, ['bold', 'italic', 'strike', 'code']);
  valid(!/\p{Cs}/u.test(element.text), 'a lone surrogate');
  return sized(element.text, 3000, 'a text');
}

function checkRichText({ elements }, isEdit) {
  sized(elements, Infinity, 'a rich_text block');
  for (const part of elements) {
    const isPreformatted = part.type === 'rich_text_preformatted';
    valid(isPreformatted || part.type === 'rich_text_section', `unknown part ${part.type}`);
    only(part, ['type', 'elements']);
    sized(part.elements, Infinity, part.type);
    for (const element of part.elements) checkInline(element, { isEdit, isPreformatted });
  }
}

function checkActions({ elements }) {
  sized(elements, 25, 'an actions block');
  unique(
    elements.map((button) => button.action_id),
    'an action_id',
  );
  for (const button of elements) {
    only(button, ['type', 'action_id', 'value', 'text', 'style']);
    valid(button.type === 'button' && button.text.type === 'plain_text', 'not a plain button');
    valid([undefined, 'primary', 'danger'].includes(button.style), 'unknown style');
    sized(button.text.text, 75, "a button's text");
    sized(button.value, 2000, 'a value');
    sized(button.action_id, 255, 'an action_id');
  }
}

function checkBlocks(blocks, isEdit) {
  sized(blocks, 50, 'blocks');
  ensure([...JSON.stringify(blocks)].length <= 13_000, 'msg_blocks_too_long', 'too long');
  unique(
    blocks.flatMap((block) => block.block_id ?? []),
    'a block_id',
  );
  for (const block of blocks) {
    only(block, ['type', 'block_id', 'elements']);
    sized(block.block_id ?? 'any', 255, 'a block_id');
    valid(['rich_text', 'actions'].includes(block.type), `a ${block.type} block could hold mrkdwn`);
    (block.type === 'actions' ? checkActions : checkRichText)(block, isEdit);
  }
}

const ARGUMENTS = {
  'chat.postMessage': ['thread_ts', 'unfurl_links', 'unfurl_media'],
  'chat.postEphemeral': ['thread_ts', 'user'],
  'chat.update': ['ts'],
};

export function checkCall(method, body) {
  ensure(method in ARGUMENTS, 'unknown_method', method);
  only(body, ['channel', 'text', 'blocks', ...ARGUMENTS[method]], 'invalid_arguments');
  for (const name of ['ts', 'thread_ts']) {
    ensure(typeof (body[name] ?? '') === 'string', 'invalid_arguments', `${name} is no string`);
  }
  ensure(body.text?.length > 0, 'no_text', 'a notification would be empty');
  ensure(Buffer.byteLength(body.text) <= 4000, 'msg_too_long', 'the text');
  ensure(/^[A-Za-z ]+$/.test(body.text), 'invalid_arguments', 'the text could ping or link');
  const unfurls = body.unfurl_links !== false || body.unfurl_media !== false;
  ensure(method !== 'chat.postMessage' || !unfurls, 'invalid_arguments', 'links would unfurl');
  checkBlocks(body.blocks, method === 'chat.update');
}
