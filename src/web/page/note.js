// The transcript's `system` rows, put into plain sentences. doc/writes.md gives their form.

const RECORD = /^\[plan (proposal|result) \w+ \((\w+) on (.+?)\): ([a-z\d ]+?)(?: (".*"))?\]$/s;

const PROPOSALS = new Map([
  ['insert', 'add to'],
  ['update', 'change'],
  ['delete', 'delete from'],
]);

/**
 * @param {string} operation
 * @param {string} table
 * @param {string} verdict
 * @param {string} reason
 */
function decisionText(operation, table, verdict, reason) {
  const action = PROPOSALS.get(operation) ?? operation;
  const sentence = `A proposal to ${action} ${table} was ${verdict}.`;
  return reason ? `${sentence} Reason: ${reason}` : sentence;
}

/**
 * A row of any other form is given back as it is.
 * @param {string} content
 */
export function noteText(content) {
  const match = RECORD.exec(content);
  if (!match) return content;
  const [, kind, operation, table, verdict, quoted = '""'] = match;
  let remark;
  try {
    remark = JSON.parse(quoted);
  } catch {
    return content;
  }
  if (kind === 'proposal') return decisionText(operation, table, verdict, remark);
  if (verdict.startsWith('applied')) return `The change was ${verdict} of ${table}.`;
  return remark || content;
}
