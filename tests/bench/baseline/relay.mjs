// What a team would write in tablechat's place: the Vercel AI SDK between the browser, the model
// and SQLite. It has the same two routes, tables and events, and no sign-in, gate or scope.
//
//   node relay.mjs PORT DATABASE MODEL-URL
import http from 'node:http';
import { json } from 'node:stream/consumers';

import { createAnthropic } from '@ai-sdk/anthropic';
import { stepCountIs, streamText, tool } from 'ai';
import Database from 'better-sqlite3';
import { z } from 'zod';

const [port, file, modelUrl] = process.argv.slice(2);
const model = createAnthropic({ baseURL: `${modelUrl}/v1`, apiKey: 'unused' })('claude-sonnet-4-5');
const db = new Database(file);
const reader = new Database(file, { readonly: true });

const addConversation = db.prepare("INSERT INTO conversations (owner) VALUES ('ann')");
const addMessage = db.prepare(`INSERT INTO messages (conversation_id, role, content, created_at)
  VALUES (?, ?, ?, datetime('now'))`);
const history = db.prepare(`SELECT role, content FROM messages WHERE conversation_id = ?
  ORDER BY created_at, id`);
const schema = db.prepare(`SELECT sql FROM sqlite_master WHERE type = 'table'
  AND name NOT IN ('conversations', 'messages', 'sqlite_sequence')`);

const system = `Answer questions about this SQLite database.\n${schema.pluck().all().join('\n')}`;
const tools = {
  run_sql: tool({
    description: 'Runs one SELECT, and gives its rows.',
    inputSchema: z.object({ sql: z.string() }),
    execute: ({ sql }) => reader.prepare(sql).all(),
  }),
};

async function answer(id, question, response) {
  const send = (event, data) => response.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
  const userMessageId = addMessage.run(id, 'user', question).lastInsertRowid;
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message-accepted', { userMessageId, conversationId: id });

  const messages = history.all(id);
  const result = streamText({ model, system, tools, messages, stopWhen: stepCountIs(8) });
  let text = '';
  for await (const part of result.fullStream) {
    if (part.type === 'tool-call') send('sql', part.input);
    if (part.type === 'tool-result') send('result', { rows: part.output });
    if (part.type === 'error') throw part.error;
    if (part.type === 'text-delta') {
      text += part.text;
      send('delta', { text: part.text });
    }
  }
  send('done', { assistantMessageId: addMessage.run(id, 'assistant', text).lastInsertRowid });
  response.end();
}

async function serve(request, response) {
  const { content } = await json(request);
  const [, id] = /^\/conversations\/(\d+)\/messages$/.exec(request.url) ?? [];
  if (id !== undefined) return answer(Number(id), content, response);
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ id: addConversation.run().lastInsertRowid }));
}

http.createServer(serve).listen(Number(port), '127.0.0.1');
