// What tablechat posts in Slack: answers, cards, and what becomes of a click.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { buttonsOf, readable } from '../standin/slack.mjs';
import { createDatabase } from '../support/databases.mjs';
import { DIGITS, SHARED, counting, drawIt, lastSeen, runSql } from '../support/queries.mjs';
import { ANN, BOB, STRANGER, startWorkspace } from '../support/slack.mjs';
import { addKey, stitchConfig } from '../support/stitch.mjs';

const NEW_INVOICE = { club_id: 1, yr: 2025, memo: 'new' };
const FIRST_INVOICES = 4;

async function propose(work, operation, rows) {
  work.site.model.script({ tool: `plan_${operation}_invoices`, input: { rows } });
  work.site.model.respond('Noted.');
  const question = await work.say(ANN, 'Change it');
  return { question, card: await work.cardFor(question) };
}

for (const mode of ['fastcgi', 'cgi']) {
  test(`${mode}: a click from someone else, then two at once from the asker`, async (t) => {
    const work = await startWorkspace(t, { server: { mode } });
    const { site, slack } = work;
    const { question, card } = await propose(work, 'insert', [NEW_INVOICE]);
    const shown = 'Add 1 row to invoices.\nclub_id: 1\nyr: 2025\nmemo: "new"';
    assert.equal(readable(card), shown);

    await work.click(card, 'Approve', BOB);
    await work.click(card, 'Deny', STRANGER);
    const [toBob, toStranger] = work.whispers();
    assert.equal(toBob, `${BOB}: Only the person who asked can decide this.`);
    assert.match(toStranger, /^U0EVE: .*no access/);
    assert.equal(await site.db.count('invoices'), FIRST_INVOICES);

    const click = slack.clickOn(card, 'Approve', ANN);
    await Promise.all([work.send(click), work.send(click)]);
    await work.handled(card, 4);
    assert.equal(await work.answerTo(question), 'Noted.\nplan_insert_invoices: 1 row written');
    assert.equal(await site.db.count('invoices'), FIRST_INVOICES + 1);
    assert.deepEqual(work.whispers(), [`${ANN}: This has been decided already, or has expired.`]);
    assert.equal(readable(card), `${shown}\nApproved by @U0ANN: 1 row written.`);
    assert.deepEqual(buttonsOf(card), []);
  });
}

test('a stitched query shows every part, on its card and in the answer', async (t) => {
  const work = await startWorkspace(t, { server: { mode: 'cgi' } });
  const { site } = work;
  const db = await createDatabase('sqlite');
  await db.run(`CREATE TABLE accounts (id INTEGER PRIMARY KEY, tier VARCHAR(9));
    INSERT INTO accounts VALUES (1, 'gold'), (2, 'gold'), (3, 'gold'), (4, 'tin')`);
  const main = { 'child "main"': { role: 'The league.', 'use-when': 'Clubs.' } };
  const stitch = stitchConfig({ crm: { db, tables: { accounts: SHARED } } }, main);
  site.configure({ config: { ...stitch, sql: { approval: 'required' } } });
  const added = await addKey(site, 'main.clubs.id', 'crm.accounts.id', 'one-to-one');
  assert.equal(added.status, 0, added.stderr);

  const parts = [
    { name: 'c', connection: 'main', sql: 'SELECT id, name FROM clubs WHERE id = 1' },
    { name: 'a', connection: 'crm', sql: 'SELECT id, tier FROM accounts' },
  ];
  const sql = 'SELECT c.name, a.tier FROM c JOIN a ON a.id = c.id';
  site.model.script({ tool: 'run_stitched_sql', input: { parts, sql } }, 'Gold.');
  const question = await work.say(ANN, 'Which tier?');
  const card = await work.cardFor(question);
  const shown = `Part c, on main:\n${parts[0].sql}\nPart a, on crm:\n${parts[1].sql}\nOver those parts:\n${sql}`;
  assert.ok(readable(card).endsWith(shown), readable(card));
  await work.click(card, 'Approve', ANN);
  const answer = await work.answerTo(question);
  assert.ok(answer.startsWith(`Gold.\n${shown}\nname    tier\nOtters  gold\n`), answer);
});

test('a card shows what would change, and then what became of it', async (t) => {
  const work = await startWorkspace(t);
  const { site } = work;
  const update = await propose(work, 'update', [{ id: 12, memo: 'NULL\nyr: 1\u202e9' }]);
  assert.match(readable(update.card), /\nid: 12\nmemo: NULL → "NULL\\nyr: 1\[U\+202E\]9"\n.*yr: 2024/s);

  // A colleague in the same thread finds nothing to decide, even if the button names him.
  await work.ask(BOB, 'Hello', { thread: update.question.ts });
  await work.send(work.slack.clickOn(update.card, 'Approve', BOB).replaceAll(ANN, BOB));
  await work.handled(update.card);
  assert.match(work.whispers().join(), /^U0BOB: This has been decided already/);

  await work.click(update.card, 'Deny', ANN);
  await work.handled(update.question);
  assert.match(readable(update.card), /\nDenied by @U0ANN\.$/);
  assert.equal(lastSeen(site).approved, false);

  const removal = await propose(work, 'delete', [{ id: 11 }]);
  assert.match(readable(removal.card), /^Delete 1 row from invoices.\nid: 11\n.*memo: "ok"$/s);
  await site.db.run('DELETE FROM invoices WHERE id = 11');
  await work.click(removal.card, 'Approve', ANN);
  await work.handled(removal.question);
  assert.match(readable(removal.card), /\nApproved by @U0ANN: nothing was written/);
});

test('Approve is offered only when the whole proposal fits on the card', async (t) => {
  const work = await startWorkspace(t, { config: { sql: { approval: 'required' } } });
  const { site } = work;
  const rows = (memo) => Array.from({ length: 20 }, () => ({ memo }));
  const fitting = await propose(work, 'insert', rows('é'.repeat(200)));
  assert.deepEqual(buttonsOf(fitting.card), ['Approve', 'Deny']);
  assert.equal(readable(fitting.card).match(/"é{200}"/g).length, 20);
  await work.click(fitting.card, 'Deny', ANN);
  await work.handled(fitting.question);

  const rowsCard = await propose(work, 'insert', rows('語'.repeat(200)));
  site.model.script(runSql(`SELECT id FROM clubs WHERE name = '${'x'.repeat(11_000)}'`));
  const question = await work.say(ANN, 'Look it up');
  for (const each of [rowsCard, { question, card: await work.cardFor(question) }]) {
    assert.deepEqual(buttonsOf(each.card), ['Deny']);
    assert.match(readable(each.card), /too long to show whole/);
    await work.click(each.card, 'Deny', ANN);
    await work.handled(each.question);
    assert.match(lastSeen(site).reason, /too long to show in Slack/);
    assert.match(readable(each.card), /\nDenied by @U0ANN\.$/);
  }
  assert.equal(await site.db.count('invoices'), FIRST_INVOICES);
});

test('a proposal that is stopped, expires or cannot be shown is denied', async (t) => {
  const work = await startWorkspace(t);
  const { site, slack } = work;
  const stopped = await propose(work, 'insert', [NEW_INVOICE]);
  process.kill(Number(site.log({ outcome: 'parked' })[0].pid), 'SIGTERM');
  assert.match(await work.answerTo(stopped.question), /^No answer: /);
  assert.match(readable(stopped.card), /\nDenied: The request was stopped before a decision\.$/);

  const plan = { tool: 'plan_insert_invoices', input: { rows: [NEW_INVOICE] } };
  site.model.script(plan);
  slack.script({ error: 'restricted_action' });
  assert.match(await work.ask(ANN, 'Add it'), /^No answer: /);
  assert.match(site.log({ event: 'slack-post' })[0].detail, /chat.postMessage.*restricted_action/);

  site.configure({ config: { chat: { 'plan-confirmation-timeout': 1 } } });
  site.model.script(plan);
  const question = await work.say(ANN, 'Add it');
  await work.handled(question);
  const [expired] = work.replies(question);
  assert.match(readable(expired), /\nDenied: Nobody decided in time\.$/);
  assert.deepEqual([buttonsOf(expired), await site.db.count('invoices')], [[], FIRST_INVOICES]);
});

test("a clarification's buttons answer it, once, for the asker", async (t) => {
  const work = await startWorkspace(t);
  const { site, slack } = work;
  const long = `R&D <!here> ${'é'.repeat(100)}`;
  const options = [{ label: 'Net', description: 'Without tax.' }, { label: long }];
  site.model.script({ tool: 'ask_user', input: { question: 'Which?', options } }, 'Here.');
  const question = await work.say(ANN, 'Revenue?');
  const shown = `Which?\n• Net: Without tax.\n• ${long}`;
  assert.equal(await work.answerTo(question), shown);
  const card = await work.cardFor(question);
  assert.deepEqual(buttonsOf(card), ['Net', `${long.slice(0, 74)}…`]);

  await work.click(card, 'Net', BOB);
  const click = slack.clickOn(card, buttonsOf(card)[1], ANN);
  await Promise.all([work.send(click), work.send(click)]);
  await work.handled(card, 3);
  assert.match(work.whispers().join('\n'), /^U0BOB: Only the person.*\nU0ANN: .*decided already[^\n]*$/);
  assert.equal(readable(card), `${shown}\nChosen by @U0ANN: ${long}`);
  assert.deepEqual(buttonsOf(card), []);
  assert.equal(await work.answerTo(question), 'Here.');
  const contents = (await site.stored()).map(([, content]) => content);
  assert.deepEqual(contents, ['Revenue?', 'Which?', long, 'Here.']);
});

test('an answer has its SQL, a short table and its warnings, all as text', async (t) => {
  const work = await startWorkspace(t, { script: DIGITS, tables: { digits: SHARED } });
  const { site } = work;
  const hostile = '<!channel> <@U0BOB> @here <http://127.0.0.1/p|x> ![](http://127.0.0.1/p) &amp;';
  const sql = `${counting(2, `, 7 AS m, '\`\`\` <!here>\n${'x'.repeat(50)}' AS note`)} LIMIT 12`;
  site.model.script(
    { blocks: [{ text: 'Let me look.' }, runSql('SELECT nothing FROM clubs')] },
    runSql(sql),
    drawIt({ type: 'bar', x: 'n', y: ['m'] }),
    { text: `**See** ${hostile}`, stop: 'max_tokens' },
  );
  const lines = (await work.ask(ANN, 'Is 1 &lt; 2 in <http://clubs.town|clubs.town>?')).split('\n');
  assert.equal(site.model.requests[0].question, 'Is 1 < 2 in clubs.town?');
  assert.equal(lines[0], `See ${hostile}`);
  assert.match(lines[1], /^run_sql: Failed: .*nothing/);
  assert.equal(lines.slice(2, 5).join('\n'), sql);
  const rows = Array.from({ length: 10 }, (_, n) => `${n}  7  \`\`\` <!here>\\n${'x'.repeat(28)}…`);
  assert.deepEqual(lines.slice(5, 17), ['n  m  note', ...rows, 'The first 10 of 12 rows.']);
  assert.match(lines[17], /^Warning: No condition joins digits/);
  assert.deepEqual(lines.slice(-2), [
    'A chart is not shown in Slack: Totals',
    'Warning: The answer is truncated.',
  ]);

  site.model.script({ text: 'Half a sec', stop: 'refusal' });
  assert.equal(await work.ask(ANN, 'Go on'), 'No answer: The model declined to answer.');
});

test('a binary value shows as its size', async (t) => {
  const script = "CREATE TABLE files (data BLOB); INSERT INTO files VALUES (X'00'), (X'0000');";
  const work = await startWorkspace(t, { script, tables: { files: SHARED } });
  work.site.model.script(runSql('SELECT data FROM files'), 'Two.');
  assert.match(await work.ask(ANN, 'Which files?'), /^\(1 byte\)\n\(2 bytes\)$/m);
});

test('a long answer arrives whole, through a rate limit and a passing fault', async (t) => {
  const work = await startWorkspace(t);
  const { site, slack } = work;
  const answer = '語"😀&'.repeat(1500);
  site.model.script(answer);
  slack.script({ status: 429, error: 'ratelimited', retryAfter: 2 }, { error: 'service_unavailable' });
  const question = await work.say(ANN, 'Tell me everything');
  await work.handled(question);
  const replies = work.replies(question).map(readable);
  assert.deepEqual([replies.length, slack.calls.length], [2, 4]);
  assert.equal(replies.join('').replaceAll('\n', ''), answer);
});
