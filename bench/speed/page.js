import { http } from '../../test/support/http.js';
import { median, timeEach } from './measures.js';

const ROUNDS = 9;
const reveal = true;

/** What each view asks the daemon before it is whole, as the browser asks it. */
export async function pageTimes(scratch, question) {
  const { origin, hash } = new URL((await scratch.person('app')).url);
  const post = (path, token, body) =>
    http(origin + path, { body, headers: { origin, authorization: `Bearer ${token}` } });
  const { login } = JSON.parse((await post('/login', hash.slice(1), {})).text);
  const ask = async ([verb, input]) => {
    const { answer, error } = JSON.parse((await post(`/ask/${verb.replaceAll(' ', '/')}`, login, input)).text);
    if (error) throw new Error(error.message);
    return answer;
  };
  const [{ atom_id: atomId }] = (await ask(['brain list', { limit: 1 }])).atoms;
  const lookUps = { 'source status': {}, permissions: {} };
  const views = {
    Home: {
      'approve list': {},
      digest: {},
      'ledger list': { answers: true, limit: 5, reveal },
      'source status': { reveal },
    },
    Disclosures: { permissions: {}, 'ledger list': { answers: true, limit: 30, reveal } },
    Memory: { ...lookUps, 'brain list': { limit: 40, reveal } },
    'a search': { 'brain list': { text: 'coffee', limit: 40, reveal } },
    'one atom': { why: { atomId, reveal }, 'source status': {} },
    Sharing: { permissions: {}, 'project list': { reveal }, 'rule list': { reveal } },
    'a preview': { 'gate preview': { question, for: 'codex', reveal } },
  };
  const rows = [];
  for (const [view, verbs] of Object.entries(views)) {
    const times = await timeEach(Array(ROUNDS).fill(), () => Promise.all(Object.entries(verbs).map(ask)));
    rows.push([`The page at 100,000, ${view}, median`, median(times), 'ms']);
  }
  return rows;
}
