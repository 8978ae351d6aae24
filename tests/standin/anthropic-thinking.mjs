// Signs thinking blocks, and checks them when they come back.
import { createHash, randomBytes } from 'node:crypto';

import { blocksOf, isThinking, traitsOf } from './anthropic-rules.mjs';
import { ensure } from './server.mjs';

export const UNBOUND = 'bound to a different conversation';

function sortKeys(key, value) {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

// A running hash of all that a signature binds, blind to key order and to cache marks.
class Prefix {
  #hash = createHash('sha512');

  constructor({ tools = [], system = [] }) {
    for (const tool of tools) this.add('tool', tool);
    for (const block of blocksOf(system)) this.add('system', block);
  }

  add(role, block) {
    if (isThinking(block) || (block.type === 'text' && !block.text.trim())) return;
    const bound = { ...block, cache_control: undefined, caller: undefined };
    this.#hash.update(JSON.stringify([role, bound], sortKeys));
  }

  digest() {
    return this.#hash.copy().digest('base64');
  }
}

function signatureOf(block) {
  return block.type === 'thinking' ? block.signature : block.data;
}

function allBlocks({ messages }) {
  return messages.flatMap(({ role, content }, at) =>
    blocksOf(content).map((block, index) => ({
      role,
      block,
      at,
      path: `messages.${at}.content.${index}`,
    })),
  );
}

export class Signer {
  #issued = new Map(); // signature -> { thinking, prefix, previous, reply }
  #replyOfCall = new Map(); // tool id -> the signatures of the reply that made the call
  #pauses = new Set(); // the prefixes at which a reply paused

  // Follows one reply to `body`: add() each ordinary block, and sign() each thinking one.
  begin(body) {
    const prefix = new Prefix(body);
    const reply = [];
    let previous;
    for (const { role, block } of allBlocks(body)) {
      prefix.add(role, block);
      if (isThinking(block)) previous = signatureOf(block);
    }
    return {
      add: (block) => {
        prefix.add('assistant', block);
        if (block.type === 'tool_use') this.#replyOfCall.set(block.id, reply);
      },
      pause: () => this.#pauses.add(prefix.digest()),
      sign: (thinking) => {
        const digest = prefix.digest();
        const signature = digest + randomBytes(2400).toString('base64');
        this.#issued.set(signature, { thinking, prefix: digest, previous, reply });
        reply.push(signature);
        previous = signature;
        return signature;
      },
    };
  }

  // A reply that paused is the only one that may be sent back as the last message.
  isPaused(body) {
    const prefix = new Prefix(body);
    for (const { role, block } of allBlocks(body)) prefix.add(role, block);
    return this.#pauses.has(prefix.digest());
  }

  // Once a client is told that its blocks are unbound, it is right to leave them out.
  release(body) {
    for (const { block } of allBlocks(body))
      if (block.type === 'tool_use') this.#replyOfCall.delete(block.id);
  }

  check(body) {
    this.#checkSignatures(body);
    this.#checkNoneDropped(body);
  }

  #checkSignatures(body) {
    const prefix = new Prefix(body);
    const replyOfMessage = new Map();
    let previous;
    for (const { role, block, at, path } of allBlocks(body)) {
      prefix.add(role, block);
      if (!isThinking(block)) continue;
      const issued = this.#issued.get(signatureOf(block));
      const field = block.type === 'thinking' ? 'signature' : 'data';
      const invalid = `${path}: Invalid \`${field}\` in \`${block.type}\` block`;
      ensure(issued && issued.thinking === block.thinking, invalid);
      const sameReply = (replyOfMessage.get(at) ?? issued.reply) === issued.reply;
      ensure(sameReply, `${path}: thinking blocks of different responses cannot be merged`);
      replyOfMessage.set(at, issued.reply);

      const unbroken = previous === undefined || previous === issued.previous;
      const bound = !traitsOf(body.model).binds || (unbroken && issued.prefix === prefix.digest());
      if (!bound) this.release(body);
      ensure(bound, `${invalid}. The block is ${UNBOUND}.`);
      previous = signatureOf(block);
    }
  }

  // The service accepts this and silently loses the reasoning, so only a stand-in can catch it.
  #checkNoneDropped(body) {
    const blocks = allBlocks(body);
    const kept = new Set(
      blocks.filter(({ block }) => isThinking(block)).map(({ block }) => signatureOf(block)),
    );
    const loopStart = body.messages.findLastIndex(
      ({ role, content }) => role === 'user' && blocksOf(content)[0].type !== 'tool_result',
    );
    for (const { block, at, path } of blocks) {
      if (at < loopStart || block.type !== 'tool_use') continue;
      const signatures = this.#replyOfCall.get(block.id) ?? [];
      ensure(
        signatures.every((signature) => kept.has(signature)),
        `${path}: stand-in: a thinking block was dropped within a tool loop`,
      );
    }
  }
}
