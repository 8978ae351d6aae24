// Makes random queries from a seed, over the tables of SHAPES. Every expression is harmless on
// small positive numbers and numeric text, and many fail on anything else.

const SHAPES = {
  teams: { number: ['id', 'size'], text: ['code'] },
  games: { number: ['id', 'team_id', 'score'], text: ['code'] },
  goals: { number: ['id', 'game_id', 'weight'], text: ['code'] },
};

/** Forms with # for a number and $ for a text. */
const RISKS = {
  postgresql: ['100 / #', 'CAST($ AS INTEGER)', '# * 70000', 'CAST(SQRT(#) AS INTEGER)'],
  sqlite: ['ABS(#)', "JSON_EXTRACT($, '$')", 'JSON_ARRAY_LENGTH($) + 1', '100 / #'],
  mariadb: ['# * 4000000000000', '# + 9223372036854000000', 'CAST(EXP(#) AS SIGNED)', '100 DIV #'],
};

/** xorshift32, as fractions of 1. */
export function randomFrom(seed) {
  let state = seed;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export class Generator {
  #aliases = 0;

  constructor(engine, seed) {
    this.engine = engine;
    this.random = randomFrom(seed);
  }

  pick(items) {
    return items[Math.floor(this.random() * items.length)];
  }

  choose(...makers) {
    return this.pick(makers)();
  }

  sometimes(chance, make) {
    return this.random() < chance ? make() : '';
  }

  column(reach, type) {
    const { alias, shape } = this.pick(reach);
    return `${alias}.${this.pick(shape[type])}`;
  }

  small() {
    return String(1 + Math.floor(this.random() * 9));
  }

  risk(reach) {
    return this.pick(RISKS[this.engine]).replace(/#|\$(?!')/, (mark) =>
      this.column(reach, mark === '#' ? 'number' : 'text'),
    );
  }

  /** Always small and positive, or NULL. */
  tame(reach, depth) {
    const column = () => this.column(reach, 'number');
    if (depth === 0) return column();
    const part = () => this.tame(reach, depth - 1);
    return this.choose(
      column,
      () => `${part()} % 3 + ${this.small()}`,
      () => `(${part()} + ${column()}) % 7 + 1`,
      () => `COALESCE(${part()}, 1)`,
      () => `CASE WHEN ${this.condition(reach, depth - 1)} THEN ${part()} ELSE 2 END`,
    );
  }

  number(reach, depth) {
    const column = () => this.column(reach, 'number');
    if (depth === 0) return column();
    return this.choose(
      column,
      () => this.risk(reach),
      () => this.tame(reach, depth),
      () => `${column()} - ${this.tame(reach, depth - 1)} * -${this.small()}`,
      () => `(${this.inner(reach, depth - 1, (own) => `MAX(${this.number(own, depth - 1)})`)})`,
    );
  }

  condition(reach, depth) {
    const operator = () => this.pick(['=', '<>', '<', '<=', '>', '>=']);
    const column = () => this.column(reach, 'number');
    const not = () => this.pick(['', 'NOT ']);
    const simple = [
      () => `${column()} ${operator()} ${this.small()}`,
      () => `${column()} = ${column()}`,
      () => `${column()} ${not()}IN (${this.small()}, ${this.small()}, 0)`,
      () => `${column()} ${not()}BETWEEN 0 AND ${this.small()}`,
      () => `${this.column(reach, 'text')} ${not()}LIKE '%${this.small()}%'`,
      () => `${column()} IS ${not()}NULL`,
    ];
    if (depth === 0) return this.choose(...simple);
    const part = () => this.condition(reach, depth - 1);
    return this.choose(
      () => this.choose(...simple),
      () => `${this.risk(reach)} ${operator()} ${this.small()}`,
      () => `${this.number(reach, depth)} ${operator()} ${this.small()}`,
      () => `${part()} AND ${part()}`,
      () => `${part()} AND ${this.risk(reach)} > 0`,
      () => `${part()} OR ${not()}${part()}`,
      () => `${not()}(${part()} OR ${part()})`,
      () => `${not()}EXISTS (${this.inner(reach, depth - 1, () => '1')})`,
      () => `${column()} IN (${this.inner(reach, depth - 1, (own) => this.number(own, 0))})`,
    );
  }

  source(depth) {
    const alias = `a${this.#aliases++}`;
    if (depth === 0 || this.random() < 0.8) {
      const table = this.pick(Object.keys(SHAPES));
      return { text: `${table} ${alias}`, alias, shape: SHAPES[table] };
    }
    const list = (own) => `${this.tame(own, 1)} AS id, ${this.column(own, 'text')} AS code`;
    const part = () => this.inner([], depth - 1, list);
    const text = `(${part()}${this.sometimes(0.3, () => ` UNION ALL ${part()}`)}) ${alias}`;
    return { text, alias, shape: { number: ['id'], text: ['code'] } };
  }

  from(depth, most) {
    const reach = [this.source(depth)];
    let { text } = reach[0];
    while (reach.length < most && this.random() < 0.5) {
      const next = this.source(depth);
      const link = `${this.column(reach, 'number')} = ${this.column([next], 'number')}`;
      reach.push(next);
      const more = this.sometimes(0.5, () => ` AND (${this.condition(reach, Math.min(depth, 1))})`);
      text += ` ${this.pick(['JOIN', 'JOIN', 'LEFT JOIN', 'RIGHT JOIN'])} ${next.text} ON ${link}${more}`;
    }
    return { text, reach };
  }

  inner(outer, depth, list) {
    const { text, reach } = this.from(0, 1);
    const link = this.sometimes(
      outer.length > 0 ? 0.7 : 0,
      () => `${this.column(reach, 'number')} = ${this.column(outer, 'number')} AND `,
    );
    return `SELECT ${list(reach)} FROM ${text} WHERE ${link}${this.condition(reach, depth)}`;
  }

  query() {
    this.#aliases = 0;
    const depth = this.pick([0, 1, 1, 2]);
    const { text, reach } = this.from(depth, 3);
    const body = `FROM ${text}${this.sometimes(0.8, () => ` WHERE ${this.condition(reach, depth)}`)}`;
    const value = () =>
      this.choose(
        () => this.number(reach, depth),
        () => this.risk(reach),
      );
    return this.choose(
      () => `SELECT ${value()} AS v, ${this.column(reach, 'text')} AS t ${body}`,
      () => `SELECT DISTINCT ${value()} AS v ${body}`,
      () => `SELECT ${value()} AS v ${body} ORDER BY v DESC LIMIT 3`,
      () => `SELECT COUNT(*), MIN(${value()}) ${body}`,
      () => `SELECT ${this.risk(reach)} AS k, COUNT(*) ${body} GROUP BY 1 HAVING COUNT(*) > 1`,
      () => `SELECT RANK() OVER (ORDER BY ${this.risk(reach)}) ${body}`,
      () => `WITH w AS (SELECT ${value()} AS v ${body}) SELECT v FROM w WHERE v > ${this.small()}`,
      () => `SELECT ${this.pick(reach).alias}.* ${body}`,
    );
  }
}
