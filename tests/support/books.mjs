// The books of a league, with metrics, synonyms and golden questions over them.
import { createDatabase } from './databases.mjs';
import { startSite } from './responder.mjs';

const BOOKS = `
  CREATE TABLE clubs (id INTEGER PRIMARY KEY, tenant VARCHAR(40), name VARCHAR(200),
    town VARCHAR(40), county VARCHAR(40));
  CREATE TABLE invoices (id INTEGER PRIMARY KEY, tenant VARCHAR(40), club_id INTEGER,
    period VARCHAR(7), total INTEGER, tax INTEGER, cost INTEGER,
    FOREIGN KEY (club_id) REFERENCES clubs (id));
  INSERT INTO clubs VALUES (1, 'acme', 'Otters', 'Leeds', 'West'), (2, 'acme', 'Herons', 'York', 'North'),
    (3, 'zenith', 'Foxes', 'Hull', 'East');
  INSERT INTO invoices VALUES (1, 'acme', 1, '2025-01', 120, 20, 70), (2, 'acme', 2, '2025-01', 60, 10, 5),
    (3, 'acme', 1, '2025-02', 12, 2, 1), (4, 'acme', 2, '2025-03', 1200, 200, 300),
    (5, 'zenith', 3, '2025-01', 9000, 1, 1);`;

const queried = { 'chat-connector': 'query', 'tenant-filter': 'tenant' };
const metric = (sql, description) => ({ table: 'invoices', sql, description });

/** The `golden` sections for `{ question: sql }`. */
export const goldens = (questions) =>
  Object.fromEntries(Object.entries(questions).map(([text, sql]) => [`golden '${text}'`, { sql }]));

/** As `startSite()`. Only Fay, who is in finance, can see costs, and so the metric `margin`. */
export async function startBooks(t, { engine = 'sqlite', tables, connection, ...options } = {}) {
  const db = await createDatabase(engine);
  await db.run(BOOKS);
  return startSite(t, {
    db,
    users: { fay: { tenant: 'acme', roles: ['finance'] } },
    tables: {
      clubs: { ...queried, 'column "town"': { description: 'Where the club plays.' } },
      invoices: {
        ...queried,
        'policy-read-deny': 'cost',
        'policy-read-deny-exempt-roles': 'finance',
      },
      ...tables,
    },
    connection: {
      description: 'The books of a league.',
      'metric "net_revenue"': metric('SUM(invoices.total - invoices.tax)', 'Without tax.'),
      'metric "gross_revenue"': metric('SUM(invoices.total)', 'With tax.'),
      'metric "margin"': metric('SUM(invoices.total - invoices.cost)', 'After costs.'),
      'metric "revenue_per_invoice"': metric('AVG(invoices.total)'),
      'synonym "revenue"': { means: ['net_revenue', 'gross_revenue'] },
      'synonym "area"': { means: ['clubs.town', 'clubs.county'] },
      'synonym "earnings"': { means: ['net_revenue', 'margin'] },
      'synonym "takings"': { means: 'gross_revenue' },
      'synonym "team"': { means: 'clubs' },
      'synonym "city"': { means: 'clubs.town' },
      ...connection,
    },
    ...options,
  });
}

/** The labels that an answer offers, or undefined if it asks nothing. */
export const offered = (answer) => answer.all('clarification')[0]?.options.map((o) => o.label);
