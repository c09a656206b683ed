import { blocksOf, promptOf, squeezed, textOf } from './sets.js';

/** The client fills in a reason of its own when a question is turned down. */
const REFUSAL = /^The user doesn't want to proceed[^\n]*the user said:\n(?!The user (?:wants|has) )([\s\S]+)/;
const MOST_OWN_IN_A_PASTE = 300;

/** For each metric of authorship, whether each prompt that it is about counts. */
export function authorship({ conversations, labels }, atoms) {
  const own = new Map();
  for (const { role, origin, text } of atoms)
    if (role === 'person') own.set(origin.ref, [...(own.get(origin.ref) ?? []), text]);
  const counts = {
    'pastes as own words': [],
    'prompts with own words': [],
    'prompts wholly own': [],
    'refusals kept': [],
  };
  for (const record of conversations.flatMap(({ records }) => records)) {
    const passages = own.get(record.uuid) ?? [];
    const [prompt, kept] = [promptOf(record), passages.join('')];
    if (labels.not_typed.includes(record.uuid?.slice(0, 8)))
      counts['pastes as own words'].push(kept.length > MOST_OWN_IN_A_PASTE);
    else if (prompt) {
      counts['prompts with own words'].push(kept !== '');
      counts['prompts wholly own'].push(squeezed(kept).length >= 0.9 * squeezed(prompt).length);
    }
    for (const { type, content } of blocksOf(record)) {
      const [, typed] = (type === 'tool_result' && REFUSAL.exec(textOf(content))) || [];
      if (typed)
        counts['refusals kept'].push(passages.some((text) => squeezed(typed).includes(squeezed(text).slice(0, 20))));
    }
  }
  return counts;
}
