// Version 1 of the envelope, written from doc/encryption.md with another library's interface.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';

/** The secret of the key "pii". */
export const KEY = Buffer.from(Array.from({ length: 32 }, (_, i) => i));

function context(...binding) {
  const list = ['tc1', ...binding].map((item) => `+${item}\0`).join('');
  return Buffer.from(createHash('sha256').update(list).digest('hex'));
}

export function seal(text, table, column, nonce = randomBytes(12)) {
  const cipher = createCipheriv('aes-256-gcm', KEY, nonce).setAAD(context('pii', table, column));
  const box = Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  return `tc1:pii:${box.toString('base64')}`;
}

export function unseal(envelope, table, column) {
  const box = Buffer.from(/^tc1:pii:(.*)$/.exec(envelope)[1], 'base64');
  const cipher = createDecipheriv('aes-256-gcm', KEY, box.subarray(0, 12));
  cipher.setAAD(context('pii', table, column)).setAuthTag(box.subarray(-16));
  return Buffer.concat([cipher.update(box.subarray(12, -16)), cipher.final()]).toString();
}
