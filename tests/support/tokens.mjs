// Tokens and keys for mode = jwt, made by the jose package.
import { SignJWT, exportJWK, generateKeyPair } from 'jose';

export const SECRET = '0123456789abcdef0123456789abcdef';
export const HMAC = { alg: 'HS256', privateKey: new TextEncoder().encode(SECRET) };

export const now = () => Math.floor(Date.now() / 1000);

/** Gives `{alg, kid, publicKey, privateKey, jwk}`. */
export async function makeKey(alg, kid) {
  const pair = await generateKeyPair(alg, { extractable: true });
  return { alg, kid, ...pair, jwk: { ...(await exportJWK(pair.publicKey)), kid } };
}

/** A token for Ann of Acme, with `claims` and `header` laid over the usual ones. */
export function sign({ alg, kid, privateKey }, claims = {}, header = {}) {
  const token = new SignJWT({ sub: 'ann', tenant_id: 'acme', exp: now() + 600, ...claims });
  return token.setProtectedHeader({ alg, kid, ...header }).sign(privateKey, { crit: { x: true } });
}
