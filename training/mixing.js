// Puts an example among other talk, as a remark stands in a real prompt.
const BREAKS = ['. ', '. ', '. ', '\n', '\n\n'];
const RUN_ONS = [' ', ' ', ', ', ', ', ' - ', '... ', '; '];
const ENGLISH_RUN_ONS = [' btw ', ', also ', ' and ', ' so ', ' because ', ' but ', ' anyway ', ', sorry '];

function misspelt(word, random) {
  const at = 1 + Math.floor(random.next() * (word.length - 2));
  const [before, letter, after] = [word.slice(0, at), word[at], word.slice(at + 1)];
  return random.pick([before + after, before + letter + letter + after, before + after[0] + letter + after.slice(1)]);
}

function sloppy(text, random) {
  return text
    .toLowerCase()
    .replace(/['’]|[.,!?](?=\s|$)/g, '')
    .replace(/\p{sc=Latin}{5,}/gu, (word) => (random.next() < 0.12 ? misspelt(word, random) : word));
}

/** The example with others before or after it, or in the middle of one. `start` and `end` say where it stands. */
export function mixed(example, company, random, mustSplit) {
  const texts = company.map(({ text }) => text);
  const words = texts[0].split(' ');
  const splits = words.length > 7 && (random.next() < 0.15 || mustSplit);
  if (splits) texts.splice(0, 1, words.slice(0, words.length >> 1).join(' '), words.slice(words.length >> 1).join(' '));
  const place = splits ? 1 : Math.floor(random.next() * (texts.length + 1));
  texts.splice(place, 0, example.text);

  const [isSloppy, runsOn] = [random.next() < 0.3, splits || random.next() < 0.55];
  const joints = [...RUN_ONS, ...(example.language === 'en' ? ENGLISH_RUN_ONS : [])];
  const result = { ...example, text: '', isMixed: true };
  for (const [at, given] of texts.entries()) {
    const isRunOn = at > 0 && runsOn && (at === place || at === place + 1);
    if (at > 0) result.text = result.text.replace(/[.。]$/, '') + random.pick(isRunOn ? joints : BREAKS);
    const text = isRunOn ? given.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase()) : given;
    if (at === place) result.start = result.text.length;
    result.text += isSloppy ? sloppy(text, random) : text;
    if (at === place) result.end = result.text.length;
  }
  return result;
}
