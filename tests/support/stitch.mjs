// Stitched sites, whose join keys are really checked and saved by `tablechat stitch add-key`.
//
//   const site = await startStitch(t, {
//     children: {
//       shop: { db: await createDatabase('postgresql'), tables: { orders: TENANT_QUERY } },
//       crm: { db: await createDatabase('mariadb'), tables: { accounts: TENANT_QUERY } },
//     },
//     keys: [['shop.orders.customer_id', 'crm.accounts.id', 'many-to-one']],
//   });
import assert from 'node:assert/strict';

import { createServedSite } from './responder.mjs';

export const TENANT_QUERY = { 'chat-connector': 'query', 'tenant-filter': 'tenant_id' };

const sections = (kind, items, keysOf = (keys) => keys) =>
  Object.fromEntries(
    Object.entries(items).map(([name, item]) => [`${kind} "${name}"`, keysOf(item, name)]),
  );

/** The `config` option of a site: a connection for each child, and a complete stitch. */
export function stitchConfig(children, stitch = {}) {
  return {
    ...sections('connection', children, ({ db, tables, connection }) => ({
      odbc: db.odbc,
      ...sections('table', tables),
      ...connection,
    })),
    stitch: {
      name: 'company',
      description: 'All that the company knows.',
      ...sections('child', children, (_, name) => ({
        role: `The record of ${name}.`,
        'use-when': `Questions on ${name}.`,
      })),
      ...stitch,
    },
  };
}

/** Gives `{status, stdout, stderr}`. A composite side is 'shop.orders.region,number'. */
export const addKey = (site, from, to, cardinality = 'many-to-one') =>
  site.admin('stitch', 'add-key', from, to, '--cardinality', cardinality);

/**
 * Makes a site that nothing serves yet. Its chat store is the connection "main", in `site.db`.
 * Besides the options of `createSite()`:
 *   children  { name: { db, tables, connection? } }, with `db` already filled
 *   keys      [from, to, cardinality?] for each key to save
 *   stitch    more keys of the stitch section, such as { 'part-row-cap': 10 }
 */
export async function createStitch(t, { children, keys = [], stitch, config = {}, ...options }) {
  const site = await createServedSite(t, { ...options, config: stitchConfig(children, stitch) });
  site.configure({ config });
  for (const key of keys) {
    const { status, stderr } = await addKey(site, ...key);
    assert.equal(status, 0, stderr);
  }
  return site;
}

/** The same, served as by `startSite()`. */
export async function startStitch(t, options) {
  const site = await createStitch(t, options);
  return Object.assign(site, await site.addServer(options));
}
