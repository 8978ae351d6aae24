// Fills a worker on a site from batches.mjs until it has no thread or descriptor left.
import assert from 'node:assert/strict';

import { assertTyped } from './batches.mjs';
import { assertRefused, waitFor } from './responder.mjs';
import { startUpload } from './uploads.mjs';

/** Options for a site whose own caps are never the first to be reached. */
export const ROOMY = { config: { chat: { 'max-streams': 1000, 'max-streams-per-user': 1000 } } };

/** Parks proposals until one is not, and gives those that are. */
export async function parkUntilRefused(site, client) {
  const parked = [];
  for (;;) {
    const story = site.story();
    if (!(await story.propose(client))) {
      assertTyped(story);
      return parked;
    }
    parked.push(story);
  }
}

export async function assertAllApplied(stories, client) {
  assert.notEqual(stories.length, 0);
  for (const story of stories) {
    assert.ok(await story.approve(client), String(story));
    await story.stream.finish();
    assert.equal(story.outcome, 'applied');
  }
}

/**
 * Holds threads and descriptors with unfinished bodies, until a request is turned away for
 * `reason`. Then awaits `relieve()` and lets them go. The server needs STREAMS_BODIES.
 */
export async function crowdOut(site, client, reason, relieve) {
  const uploads = [];
  await waitFor('a request to be turned away', async () => {
    uploads.push(startUpload(client, '/conversations'));
    const reply = await client.get('/probe');
    if (reply.status === 200) return false;
    assertRefused(reply, 503, 'unavailable');
    return site.log({ event: 'turned-away', reason }).length > 0;
  });
  await relieve();
  for (const upload of uploads) upload.finish();
  for (const reply of await Promise.all(uploads.map((upload) => upload.reply))) {
    if (reply.status !== 200) assertRefused(reply, 503, 'unavailable');
  }
}
