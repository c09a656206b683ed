/** One question's marks, from 0 to 1, for the messages that a system answered with, best first. */
export function markRanking(question, answered, messages) {
  const { evidence, conversations, category } = question;
  const firstTen = answered.slice(0, 10).map(({ id }) => id);
  const firstFive = [...new Set(answered.map(({ conversation }) => conversation))].slice(0, 5);
  const marks = {
    'session@1': conversations.includes(answered[0]?.conversation),
    'all-sessions@5': conversations.every((conversation) => firstFive.includes(conversation)),
  };
  // XQuAD's categories are the languages of its questions.
  if (/^[a-z]{2}$/.test(category)) return { [`hit@5 ${category}`]: firstTen.slice(0, 5).includes(evidence[0]) };
  if (evidence.length > 0) marks['turn@10'] = evidence.filter((id) => firstTen.includes(id)).length / evidence.length;
  if (category === 'knowledge-update' && evidence.length > 1) {
    const latest = messages
      .filter(({ id }) => evidence.includes(id))
      .reduce((later, message) => (Date.parse(message.at) >= Date.parse(later.at) ? message : later));
    marks['newest-first'] = firstTen.find((id) => evidence.includes(id)) === latest.id;
  }
  return marks;
}

/** Means of marks, by system and metric. */
export class Tally {
  #sums = new Map();

  add(system, marks) {
    const sums = this.#sums.get(system) ?? {};
    this.#sums.set(system, sums);
    for (const [metric, mark] of Object.entries(marks)) {
      sums[metric] ??= { total: 0, count: 0 };
      sums[metric].total += Number(mark);
      sums[metric].count++;
    }
  }

  /** A Markdown table of percentages. Each heading gives the number of questions. */
  table() {
    const all = [...this.#sums.values()];
    const metrics = [...new Set(all.flatMap(Object.keys))];
    const headings = metrics.map((metric) => `${metric} (${all.find((sums) => sums[metric])[metric].count})`);
    const percent = (sum) => (sum ? ((100 * sum.total) / sum.count).toFixed(1) : '');
    const rows = [...this.#sums].map(([system, sums]) => [system, ...metrics.map((metric) => percent(sums[metric]))]);
    return [['', ...headings], ['---', ...metrics.map(() => '---')], ...rows]
      .map((row) => `| ${row.join(' | ')} |`)
      .join('\n');
  }
}
