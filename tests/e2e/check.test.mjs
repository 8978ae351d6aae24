// Metadata against real catalogs, through `tablechat check`. Each case lists every error that it
// expects, so one that merely follows from another fails the case.
import { describe, test } from 'node:test';

import { ENGINES } from '../support/databases.mjs';
import { cases, check, connection, database, shop, shopScript } from '../support/metadata.mjs';
import { CONVERSATIONS, MAPPING, MESSAGES, PAIR } from '../support/metadata.mjs';
import { temporaryFolder } from '../support/system.mjs';

const OWNED = 'dbo.conversations { policy-row-scope: owner = {user_id} }';
const TENANTED = 'dbo.conversations { tenant-filter: tenant_id }';
const CUSTOMERS = 'dbo.customers { tenant-filter: tenant_id }';

const conversationsIn = (table) => [
  `dbo.${table} { chat-conversations: enabled }`,
  MESSAGES,
  `dbo.messages.conversation_id { join: ${table}.id }`,
];
const messagesIn = (table) => [CONVERSATIONS, `dbo.${table} { ${MAPPING} }`];

cases('titles and selectors', {
  'case does not matter': {
    engines: ENGINES,
    rules: ['DBO.Order_Lines.ORDER_ID { description: x }'],
    sections: 'table "ORDERS" { column "Town" { visibility = hidden } }',
  },
  'a mistyped title is reported once, with the nearest name': {
    sections: `table "ordrs" { chat-connector = explore
      column "town" { visibility = hidden }  column "owner" { visibility = hidden } }`,
    errors: [/connection "shop": table "ordrs": there is no table.*did you mean "orders"\?/],
  },
  'a mistyped chat table is not also missing': {
    pair: messagesIn('mesages'),
    errors: [/dbo\.mesages.*matches nothing.*did you mean "messages"\?/],
  },
  'a mistyped or empty key in a rule is not also missing': {
    pair: [
      CONVERSATIONS,
      `dbo.messages { ${MAPPING.replace('chat-role', 'chat-rol').replace(' content;', ';')} }`,
    ],
    errors: [/did you mean chat-role\?/, /chat-content is present but empty/],
  },
  'a mistyped setting is not also missing': {
    top: 'connection "other" { obdc = "DSN=other" }',
    errors: [/did you mean odbc\?/],
  },
  'nor is a mistyped or empty key in a section, but one that is absent is': {
    pair: [CONVERSATIONS],
    sections: `table "messages" { chat-messages = enabled  chat-rol = role  chat-content = ''
      chat-conversation-fk = conversation_id }`,
    errors: [/mean chat-role\?/, /chat-content is present but/, /chat-created-at: is required/],
  },
  'a mistyped column section': {
    sections: 'table "orders" { column "twon" {visibility = hidden}  column "ownr" {} }',
    errors: [/"orders" has no column "twon"/, /no column "ownr"; did you mean "owner"\?/],
  },
  'an unknown schema': {
    rules: ['man.orders { description: x }', 'x*.* { description: x }'],
    sections: 'table "nowhere.orders" { description = x }',
    errors: [
      /no schema "man" has tables; did you mean "main"\?/,
      /no schema fits the pattern/,
      /no schema "nowhere" has tables; name one that has, such as "main"/,
    ],
  },
  'wildcards that match': {
    rules: ['*.order* { chat-connector: explore }', 'm*n.*.*_id|has(town) { description: x }'],
  },
  'selectors that match nothing': {
    rules: [
      'dbo.z* { description: x }',
      'dbo.*|has(tenent_id) { description: x }',
      '*.*.credt { visibility: hidden }',
    ],
    errors: [/no table fits/, /"tenent_id"; did you mean "tenant_id"/, /did you mean "credit"/],
  },
  'has() narrows a wildcard': {
    rules: ['dbo.*|has(town) { chat-connector: explore }', 'dbo.keyless { visibility: hidden }'],
  },
  'two sections for one table': {
    sections: `table "orders" { column "town" { description = x } }
      table "main.Orders" { column "town" { description = y } }`,
    errors: [/table "main\.Orders": names the same table as table "orders"; merge/],
  },
  'two sections for one column': {
    sections: `table "orders" {
      column "town" { description = x }  column "TOWN" { description = y } }`,
    errors: [/"TOWN".*duplicate of column "town"/],
  },
  'a later rule wins, and a section wins over both': {
    rules: ['dbo.order* { visibility: hidden }', 'dbo.orders { visibility: visible }'],
    sections: `table "orders" { chat-connector = explore }
      table "order_lines" { chat-connector = explore  visibility = visible }`,
  },
  'names with dots': {
    rules: ['dbo."sales.2024" { description: x }'],
    sections: `table "main.sales.2024" { chat-connector = explore }
      join "j" { from = "orders.2nd.price"  to = "sales.2024.id" }`,
  },
  'a bare title prefers the default schema, then takes any': {
    engines: ['postgresql'],
    sections: `table "orders" { column "town" { description = x } }
      table "sales.orders" { column "region" { description = x } }
      table "targets" { column "region" { description = x } }`,
  },
  'a title in two other schemas is ambiguous': {
    engines: ['postgresql'],
    sections: 'table "notes" { description = x }',
    errors: [/"notes" could be "sales\.notes" or "stock\.notes"/],
  },
  'an exact match wins over case': {
    engines: ['postgresql'],
    rules: ['public.Twins.upper { description: x }'],
    sections: 'table "twins" { tenant-filter = Name  column "lower" { description = x } }',
  },
  'case alone is ambiguous': {
    engines: ['postgresql'],
    rules: [
      '*.TWINS { description: x }',
      'dbo.twins.NAME { description: x }',
      'dbo.twins { tenant-filter: NAME }',
    ],
    sections: 'table "tWins" { description = x }',
    errors: [
      /TWINS" could be "Twins" or "twins"/,
      /in table "twins", column "NAME" could be "Name" or "name"/,
      /"tWins" could be "Twins" or "twins"/,
      /tenant-filter.*: column "NAME" could be "Name" or "name"/,
    ],
  },
});

test('dbo is itself where there is such a schema', async () => {
  const db = await database(
    'postgresql',
    (types) => `${shopScript(types)} CREATE SCHEMA dbo; CREATE TABLE dbo.orders (region TEXT);`,
  );
  const rules = PAIR.map((rule) => rule.replace('dbo.', 'public.'));
  rules.push('dbo.orders.region { description: x }', 'dbo.customers { description: x }');
  await check(connection('shop', db, rules), [/dbo\.customers.*did you mean "public\.customers"/]);
});

cases('values and stray keys', {
  'an opt-in takes only enabled': {
    pair: ['dbo.conversations { chat-conversations: yes; chat-title: title }', MESSAGES],
    rules: ['dbo.order* { tenant-shared: false }'],
    errors: [/chat-conversations: "yes".*write enabled/, /tenant-shared: "false".*write enabled/],
  },
  'an unknown visibility is reported once for a wildcard': {
    rules: ['dbo.*.* { visibility: private }'],
    errors: [/visibility: "private".*write hidden or visible/],
  },
  'keys without their opt-in': {
    rules: [
      'dbo.orders { chat-title: town; chat-name: sales; chat-tool-description: x }',
      'dbo.customers { chat-role: town; policy-row-scope-exempt-roles: a,b }',
    ],
    errors: [
      /"orders": chat-title: no effect without chat-conversations/,
      /"orders": chat-tool-description, chat-name: no effect without chat-connector/,
      /"customers": chat-role: no effect without chat-messages/,
      /"customers": policy-row-scope-exempt-roles: no effect without policy-row-scope/,
    ],
  },
  'a forgotten opt-in is one error': {
    pair: [CONVERSATIONS, MESSAGES.replace('chat-messages: enabled;', '')],
    errors: [/"messages": chat-role, .*chat-created-at: no effect without chat-messages/],
  },
});

cases('connectors', {
  'tables and views': {
    engines: ENGINES,
    rules: ['keyless', 'recent', 'messages'].map((name) => `dbo.${name} {chat-connector: explore}`),
  },
  'an unknown token': {
    rules: ['dbo.orders { chat-connector: explor,query }'],
    errors: [/unknown connector "explor"; did you mean "explore"\?/],
  },
  'a hidden table': {
    sections: 'table "orders" { chat-connector = explore  visibility = hidden }',
    errors: [/table "orders": chat-connector: cannot be on a hidden table/],
  },
  'no visible column': {
    rules: ['dbo.orders { chat-connector: explore }', 'dbo.orders.* { visibility: hidden }'],
    errors: [/"orders": chat-connector \(from .*no visible column/],
  },
  'history targets': {
    rules: ['dbo.history_log { chat-connector: explore }', 'dbo.orders {history-table: messages}'],
    sections: 'history-table = history_log',
    errors: [/"history_log": chat-connector.*history-table/, /"messages": chat-messages.*history/],
  },
  'history tables that do not exist': {
    rules: ['dbo.order* { history-table: dbo.histry_log }'],
    sections: 'history-table = trail',
    errors: [/history-table: there is no table "trail"/, /did you mean "history_log"/],
  },
  'tool names that collide': {
    rules: ['dbo.Stock* { chat-connector: explore }'],
    errors: [/"Stock_Level".*collides with that of table "Stock Level".*chat-name/],
  },
  'chat-name settles a collision': {
    rules: ['dbo.Stock* { chat-connector: explore }'],
    sections: 'table "Stock Level" { chat-name = shelf }',
  },
  'chat-name collides without regard to case': {
    rules: ['dbo.order* { chat-connector: explore }', 'dbo.order_lines { chat-name: ORDERS }'],
    errors: [/"orders".*collides with that of table "order_lines"/],
  },
  'one name in two schemas': {
    engines: ['postgresql'],
    rules: ['*.orders { chat-connector: explore }'],
    errors: [/"sales\.orders".*collides with that of table "orders"/],
  },
});

cases('the chat pair', {
  'neither table': {
    pair: [],
    errors: [/no table has chat-conversations/, /no table has chat-messages/],
  },
  'conversations alone': { pair: [CONVERSATIONS], errors: [/no table has chat-messages/] },
  'messages alone': { pair: [MESSAGES], errors: [/no table has chat-conversations/] },
  'two of one kind': {
    rules: ['dbo.orders { chat-conversations: enabled }'],
    errors: [/"orders": chat-conversations.*"conversations" has this key too/],
  },
  'one table for both': {
    pair: [MESSAGES, 'dbo.messages { chat-conversations: enabled }'],
    errors: [/use two tables/],
  },
  'a partial mapping': {
    pair: [CONVERSATIONS, 'dbo.messages { chat-messages: enabled; chat-content: content }'],
    errors: ['role', 'conversation-fk', 'created-at'].map((key) => RegExp(`${key}: is required`)),
  },
  'columns that do not exist': {
    rules: ['dbo.conversations { chat-title: titl }', 'dbo.messages { chat-content: contnt }'],
    errors: [/chat-title.*did you mean "title"/, /chat-content.*did you mean "content"/],
  },
  'columns of the wrong type': {
    engines: ENGINES,
    rules: [
      'dbo.conversations { chat-title: customer_id }',
      'dbo.messages { chat-role: created_at; chat-created-at: role }',
    ],
    errors: [/chat-title.*use a text/, /chat-role.*use a text/, /created-at.*date or timestamp/],
  },
  'a UUID key': {
    engines: ENGINES,
    pair: conversationsIn('uuid_keyed').slice(0, 2),
    errors: [/"uuid_keyed": chat-conversations.*primary key "id" is (uuid|char).*single integer/i],
  },
  'a key that the engine does not number': {
    engines: ENGINES,
    pair: conversationsIn('hand_numbered'),
    errors: [/does not number primary key "id"/],
  },
  'a composite key': {
    engines: ENGINES,
    pair: conversationsIn('twice_keyed'),
    errors: [/composite primary key/],
  },
  'no key': { pair: conversationsIn('keyless'), errors: [/no primary key/] },
  'a view': { engines: ENGINES, pair: conversationsIn('recent'), errors: [/is a view/] },
  'a table that cannot roll back': {
    engines: ['mariadb'],
    pair: conversationsIn('flimsy'),
    errors: [/"flimsy".*cannot roll back.*InnoDB/],
  },
  'a dialect that only reads': {
    engines: ENGINES,
    sections: 'dialect = generic',
    errors: [/the generic dialect only reads/],
  },
  'a hidden table': {
    rules: ['dbo.conversations { visibility: hidden }'],
    errors: [/chat-conversations.*cannot be on a hidden table/],
  },
  'no foreign key': {
    engines: ENGINES,
    pair: messagesIn('unlinked'),
    errors: [/chat-conversation-fk.*has no foreign key.*to conversations\.id/],
  },
  'no foreign key, which tenant-via lacks too': {
    pair: messagesIn('unlinked'),
    rules: [TENANTED, 'dbo.unlinked { tenant-via: conversation_id }'],
    errors: [/has no foreign key/],
  },
  'a foreign key to another table': {
    pair: conversationsIn('customers').slice(0, 2),
    errors: [/chat-conversation-fk.*points at conversations\.id.*to customers\.id/],
  },
  'a composite foreign key': {
    engines: ['postgresql', 'mariadb'],
    pair: messagesIn('composite'),
    errors: [/composite foreign key "both_parts" \(conversation_id, tenant_id\)/],
  },
  'a composite foreign key by its columns': {
    pair: messagesIn('composite'),
    errors: [/composite foreign key .*\(conversation_id, tenant_id\)/],
  },
  'a join rule for a foreign key': {
    pair: messagesIn('unlinked'),
    rules: ['dbo.unlinked.conversation_id { join: conversations.id }'],
  },
  'a join section for a foreign key': {
    pair: messagesIn('unlinked'),
    sections: `join "j" { from = conversations.id  to = unlinked.conversation_id
      cardinality = one-to-many }`,
  },
  'a mistyped join is the only error': {
    pair: messagesIn('unlinked'),
    rules: ['dbo.unlinked.conversation_id { join: conversatons.id }'],
    errors: [/"conversation_id": join: .*did you mean "conversations"/],
  },
  'one column for two keys': {
    rules: ['dbo.messages { chat-content: role }'],
    errors: [/chat-content.*"role" is already used for chat-role/],
  },
  'a scope column as the title': {
    rules: [OWNED, 'dbo.conversations { chat-title: owner }'],
    errors: [/chat-title.*"owner" is already used for policy-row-scope/],
  },
  'a generated column': {
    engines: ENGINES,
    pair: messagesIn('computed'),
    rules: ['dbo.computed { chat-content: echo }'],
    errors: [/chat-content.*"echo" is generated/],
  },
  'a short role column': {
    engines: ['postgresql', 'mariadb'],
    pair: messagesIn('cramped'),
    errors: [/chat-role.*too short for "assistant"/],
  },
  'a required column that nothing fills': {
    engines: ENGINES,
    pair: messagesIn('demanding'),
    errors: [/"mood" is NOT NULL with no default/],
  },
  'a required column that the scope fills': {
    pair: messagesIn('demanding'),
    rules: ['dbo.demanding { tenant-filter: mood }'],
  },
  'shared chat tables': {
    rules: ['dbo.*|has(owner) { tenant-shared: enabled }'],
    errors: [/"conversations": tenant-shared.*must write/, /"messages": tenant-shared.*must write/],
  },
  'conversations with a parent': {
    rules: [
      CUSTOMERS,
      'dbo.conversations { tenant-via: customer_id }',
      'dbo.conversations.customer_id { join: customers.id }',
    ],
    errors: [/"conversations": tenant-via.*use tenant-filter/],
  },
  'messages with another parent': {
    pair: messagesIn('adopted'),
    rules: [CUSTOMERS, 'dbo.adopted { tenant-via: customer_id }'],
    errors: [/"adopted": tenant-via.*set tenant-via to "conversation_id"/],
  },
});

cases('scope', {
  'integer, UUID and text claims, and a chain from a view': {
    engines: ENGINES,
    rules: [
      TENANTED,
      'dbo.customers { tenant-filter: tenant_uuid; policy-row-scope: tenant_id = {user_id} }',
      'dbo.orders { tenant-via: customer_id }',
      'dbo.recent { tenant-via: id }',
      'dbo.recent.id { join: orders.id }',
    ],
  },
  'two tenant keys': {
    rules: [CUSTOMERS],
    sections: 'table "customers" { tenant-shared = enabled }',
    errors: [/"customers": tenant-shared: conflicts with tenant-filter \(from /],
  },
  'claim columns of another type': {
    rules: ['dbo.customers { tenant-filter: credit; policy-row-scope: credit = {user_id} }'],
    errors: [/tenant-filter.*text, integer or UUID/, /policy-row-scope.*text, integer or UUID/],
  },
  'row scopes that cannot be read': {
    sections: `table "orders" { policy-row-scope = 'owner = user_id' }
      table "customers" { policy-row-scope = 'town = {user_id} OR 1 = 1' }
      table "keyless" { policy-row-scope = ' = {user_id}' }`,
    errors: ['orders', 'customers', 'keyless'].map((name) => RegExp(`"${name}".*cannot read`)),
  },
  'a claim that nothing supplies': {
    sections: `table "orders" { policy-row-scope = 'town={ region }' }`,
    warnings: [/only mode = jwt supplies the claim \{region\}/],
  },
  'tenant-via with no link': {
    rules: [CUSTOMERS, 'dbo.orders { tenant-via: customer_code }'],
    errors: [/tenant-via.*"customer_code" has no foreign key or to-one join/],
  },
  'tenant-via to a unique key': {
    engines: ENGINES,
    rules: [CUSTOMERS, 'dbo.orders { tenant-via: customer_code }'],
    sections: 'join "j" { from = orders.customer_code  to = customers.code }',
  },
  'tenant-via to a column that repeats': {
    rules: [CUSTOMERS, 'dbo.orders { tenant-via: town }', 'dbo.orders.town {join: customers.town}'],
    errors: [/customers\.town, which is not a primary or unique key/],
  },
  'tenant-via over a to-many join': {
    rules: [CUSTOMERS, 'dbo.orders { tenant-via: customer_code }'],
    sections: `join "j" { from = orders.customer_code  to = customers.code
      cardinality = many-to-many }`,
    errors: [/has no foreign key or to-one join/],
  },
  'a join that repeats a foreign key': {
    rules: [CUSTOMERS, 'dbo.orders { tenant-via: customer_id }'],
    sections: 'join "j" { from = orders.customer_id  to = customers.id }',
  },
  'an ambiguous link': {
    rules: [CUSTOMERS, 'dbo.orders { tenant-via: customer_id }'],
    sections: 'join "j" { from = orders.customer_id  to = history_log.id }',
    errors: [/ambiguous: it points at both customers\.id and history_log\.id/],
  },
  'a parent that metadata does not name': {
    rules: ['dbo.orders { tenant-via: customer_id }', 'dbo.order_lines { tenant-via: order_id }'],
    errors: [/"orders": tenant-via.*parent "customers" is not named by any metadata/],
  },
  'a shared parent': {
    rules: ['dbo.orders { tenant-via: customer_id }', 'dbo.customers { tenant-shared: enabled }'],
    errors: [/parent "customers" is not scoped/],
  },
  'a parent whose title is mistyped': {
    rules: ['dbo.orders { tenant-via: customer_id }'],
    sections: 'table "custmers" { tenant-filter = tenant_id }',
    errors: [/did you mean "customers"/],
  },
  'a loop': {
    rules: [
      'dbo.order_lines { tenant-via: order_id; chat-connector: explore }',
      'dbo.orders { tenant-via: customer_id }',
      'dbo.customers { tenant-via: tenant_id }',
      'dbo.customers.tenant_id { join: orders.id }',
    ],
    errors: [/customers -> orders -> customers is a loop/],
  },
});

const BY_TENANT = 'dbo.customers { tenant-filter: tenant_id; chat-connector: explore }';
const BY_OWNER = 'dbo.orders { policy-row-scope: owner = {user_id}; chat-connector: explore }';
const EXPOSED_MESSAGES = 'dbo.messages { chat-connector: explore }';

cases('isolation', {
  'a forgotten tenant key': {
    rules: [TENANTED, BY_TENANT, 'dbo.order* { chat-connector: explore }'],
    errors: [/"orders".*"customers" is tenant-scoped/, /"order_lines".*tenant-shared = enabled/],
  },
  'a forgotten key beside a table that is scoped through its parent': {
    rules: [
      TENANTED,
      CUSTOMERS,
      'dbo.order* { chat-connector: explore }',
      'dbo.orders { tenant-via: customer_id }',
    ],
    errors: [/"order_lines".*"orders" is tenant-scoped/],
  },
  'each of the three keys will do': {
    rules: [
      TENANTED,
      BY_TENANT,
      'dbo.orders { chat-connector: explore; tenant-via: customer_id }',
      'dbo.keyless { chat-connector: explore; tenant-shared: enabled }',
    ],
  },
  'conversations open to every tenant': {
    rules: [BY_TENANT],
    top: 'chat { shared-conversations = true }',
    errors: [/"conversations".*one tenant could read another's stored answers/],
  },
  'an owner keeps tenants apart': { rules: [BY_TENANT, OWNED] },
  'an owner does not keep an exempt role from another tenant': {
    rules: [BY_TENANT, OWNED, 'dbo.conversations { policy-row-scope-exempt-roles: audit }'],
    errors: [/one tenant could read another's stored answers/],
  },
  'row rules with no owner': {
    rules: [BY_OWNER, TENANTED],
    errors: [/"conversations".*limits table "orders".*shared-conversations = true/],
  },
  'row rules that come from a parent': {
    rules: [
      'dbo.orders { policy-row-scope: owner = {user_id} }',
      'dbo.order_lines { chat-connector: explore; tenant-via: order_id }',
    ],
    errors: [/limits table "order_lines"/],
  },
  'row rules with an owner': { rules: [BY_OWNER, OWNED] },
  'row rules with shared conversations': {
    rules: [BY_OWNER],
    top: 'chat { shared-conversations = true }',
  },
  'messages open to colleagues': {
    rules: [OWNED, TENANTED, EXPOSED_MESSAGES, 'dbo.messages { tenant-filter: tenant_id }'],
    errors: [/"messages".*one owner's messages to another.*tenant-via = conversation_id/],
  },
  'messages open to other tenants': {
    rules: [TENANTED, EXPOSED_MESSAGES],
    errors: [/"messages".*one tenant's messages to another/],
  },
  'messages open to a role that conversations are not': {
    rules: [
      OWNED,
      EXPOSED_MESSAGES,
      'dbo.messages { policy-row-scope: owner = {user_id}; policy-row-scope-exempt-roles: audit }',
    ],
    errors: [/"messages".*one owner's messages to another/],
  },
  'messages scoped by their conversation': {
    rules: [OWNED, EXPOSED_MESSAGES, 'dbo.messages { tenant-via: conversation_id }'],
  },
  'messages scoped by their own owner': {
    rules: [OWNED, EXPOSED_MESSAGES, 'dbo.messages { policy-row-scope: owner = {user_id} }'],
  },
});

cases('joins', {
  'a composite join': {
    engines: ENGINES,
    sections: `join "j" { from = {orders.customer_id, dbo.orders.town}
      to = {customers.credit, customers.town} }`,
  },
  'names that do not exist': {
    sections: 'join "j" { from = ordrs.id  to = customers.cde }',
    errors: [/join "j": from: .*did you mean "orders"/, /join "j": to: .*did you mean "code"/],
  },
  'two tables on one side': {
    sections: `join "j" { from = {orders.id, keyless.id}  to = {customers.id, customers.credit} }`,
    errors: [/from: has columns of both "orders" and "keyless"/],
  },
  'types that do not compare': {
    engines: ENGINES,
    rules: ['dbo.orders.town { join: customers.id }'],
    sections: 'join "j" { from = orders.id  to = customers.tenant_uuid }',
    errors: [/cannot compare orders\.town/, /join "j": cannot compare orders\.id/],
  },
});

describe('several connections', () => {
  const both = async (first, second, errors) => {
    const db = await shop('sqlite');
    await check(connection('shop', db, first) + connection('crm', db, second), errors);
  };
  const explore = 'dbo.orders { chat-connector: explore }';

  test('the chat pair need not be with the data', () => both(PAIR, [explore]));
  test('the chat pair stays together', () =>
    both([CONVERSATIONS], [MESSAGES], [/keep both chat tables in one connection/]));
  test('tool names are unique across them', () =>
    both([...PAIR, explore], [explore], [/"crm".*table "orders" of connection "shop"/]));
  test('a tenant key in one calls for keys in the other', () =>
    both([...PAIR, TENANTED, BY_TENANT], [explore], [/"crm".*"shop" is tenant-scoped/]));

  test('one that cannot be read hides no problem of another, and adds none', async () => {
    const gone = { odbc: `Driver=SQLite3;Database=${temporaryFolder()}/absent/chat.db` };
    const text =
      connection('chat', gone, PAIR) +
      connection('shop', await shop('sqlite'), ['dbo.ordrs { chat-connector: explore }']);
    await check(text, [/connection "chat"/, /did you mean "orders"/]);
  });
});
