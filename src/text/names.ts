import type { EntityType } from '../contract/labels.ts';
import { NAME } from './claims/clauses.ts';
import { OCCUPATIONS } from './claims/life-claims.ts';
import { isStopword } from './english.ts';
import { placeNamed } from './gazetteer.ts';
import { RELATIVES } from './labels/subject-words.ts';
import { toolsIn } from './tools.ts';
import { fold, phrase } from './word-list.ts';

export interface Named {
  name: string;
  /** Null when the words around it do not say what it is. */
  type: EntityType | null;
}

export interface Name extends Named {
  start: number;
  end: number;
}

/** Equal for two spellings of one name, and for "Project Heron" and "heron". */
export function nameKey(name: string): string {
  return fold(name)
    .replace(/^(?:the )?(?:project |dr\.? )?(?=.)/, '')
    .replace(/[^\p{L}\p{N}+#]+/gu, '');
}

/** What a person or a project is called for short: "Priya" for Priya Nair, and "Heron" for Project Heron. */
export function shortName({ name, type }: Named): string | undefined {
  if (/^project ./i.test(name)) return name.slice('project '.length);
  return type === 'person' ? /^(\p{L}[\p{L}-]{2,}) \p{L}/u.exec(name)?.[1] : undefined;
}

const NAMES = new RegExp(
  String.raw`(?<![\p{L}\p{N}/_.@#-])${NAME}|(?<=["“](?:the )?)(?!the )\p{L}[\p{L}\d -]{1,24}(?=[.,]?["”])`,
  'gu',
);
/** Capitalised, and no one's name. */
const ORDINARY = phrase(
  `^{i ok everyone everybody someone somebody nobody nothing everything people today yesterday tomorrow now then please thanks
    yes maybe let ask tell call email ping meet use one last next mom mum dad dr mr mrs ms prof god internally
    (?:mon|tues|wednes|thurs|fri|satur|sun)days? january february march april june july august september october november december}$`,
);
/** Words of a heading or a form, and of a sentence that starts "Final project …". */
const NO_ENTITY = phrase(
  `^(?:project )?{manager management lead owner title name type stage status plan proposal overview description summary timeline scope
    budget goals? final finish new side current main inc ltd limited company}\\b`,
);
const ROLE = `{${RELATIVES} ${OCCUPATIONS} mentor landlord dentist coach intern contractor advisor supervisor}`;
const USED = phrase(
  String.raw`\b(?:{use uses using used chose adopted dropped replaced prefer run runs}|{built written runs running hosted deployed
    migrated switched ported rewrote moved} (?:[\w-]+ ){0,4}{on in with to from}) $`,
);

/** What comes just before and just after a name of each type. The first type that fits is taken. */
const CUES: readonly (readonly [EntityType, RegExp, RegExp])[] = [
  [
    'project',
    phrase(
      String.raw`\b(?:{project repo repository code_?named?}:?|{project app product service library initiative},? (?:is )?{called named}) ["“]?$`,
    ),
    phrase(
      String.raw`^["”]? (?:{project repo repository codebase}\b|is {a an my our the} (?:[\w-]+ ){0,2}{project app codename}\b(?! {manager lead}))`,
    ),
  ],
  [
    'person',
    phrase(String.raw`\b(?:{my our his her their} (?:[\w-]+ ){0,2}${ROLE}(?:,| is| {named called})?|{dr mr mrs ms prof}\.?|my name is
      |{met told emailed thanked married}|{talked spoke speak talk} {to with}|{meeting lunch dinner call pairing paired} with) $`),
    phrase(String.raw`^(?: {said says told asked thinks wants prefers owns leads manages maintains reviews reviewed approved joined lives
      works_(?:at|on|for|as|with) took_over is_(?:leading|working)}\b
      |(?: is|,) {my our a an the} (?:[\w-]+ ){0,2}${ROLE}(?=$|[,.]| {at on for and in of who}\b)|'s {birthday wife husband nickname}\b)`),
  ],
  [
    'organisation',
    phrase(
      String.raw`\b(?:{work works working worked job role ${OCCUPATIONS}} at|I (?:work for|joined)|{client customer employer company},?) $`,
    ),
    phrase(String.raw`^,? {inc ltd llc gmbh corp}\b`),
  ],
  [
    'place',
    phrase(
      String.raw`\b(?:{live lives living lived based born grew_up office staying} in|{trip flight flying flew travel~ relocated} to) $`,
    ),
    /^ (?:airport|city cent(?:re|er))\b/,
  ],
];

function typeOf(name: string, before: string, after: string): EntityType | null {
  if (NO_ENTITY.test(name)) return null;
  if (/^Project ./.test(name)) return 'project';
  if (/\b(?:in|to|from|near|at|of|visit\w*) (?:the )?$/.test(before) && placeNamed(name)) return 'place';
  return CUES.find(([, first, then]) => first.test(before) || then.test(after))?.[0] ?? null;
}

/** The names in a sentence, in order. It knows them by their capitals, and well-known tools without. */
export function namesIn(sentence: string): Name[] {
  const before = (start: number): string => sentence.slice(Math.max(0, start - 60), start);
  const names: Name[] = [];
  for (const { name, certain, start, end } of toolsIn(sentence)) {
    const isListed = names.length > 0 && /^,? (?:(?:and|to|with|on) )?$/.test(sentence.slice(names.at(-1)?.end, start));
    const isCapital = /\p{Lu}/u.test(sentence[start] ?? '');
    if (certain || (isCapital && (isListed || USED.test(before(start)))))
      names.push({ name, type: 'tool', start, end });
  }
  const tools = [...names];
  for (const { 0: run, index } of sentence.matchAll(NAMES)) {
    const words = run.split(' ');
    const first = words.findIndex((word) => !ORDINARY.test(word) && !isStopword(word.toLowerCase()));
    if (first < 0) continue;
    const name = words.slice(first, words.findLastIndex((word) => !ORDINARY.test(word)) + 1).join(' ');
    const start = index + run.indexOf(name);
    const end = start + name.length;
    if (name.length < 2 || /^\d/.test(name) || tools.some((tool) => tool.start < end && start < tool.end)) continue;
    // Any word has a capital at the start of a sentence.
    if (start === 0 && /^\p{L}{4,}(?:ing|ion|ly|ed)$/u.test(name)) continue;
    names.push({ name, type: typeOf(name, before(start), sentence.slice(end, end + 60)), start, end });
  }
  return names.sort((a, b) => a.start - b.start);
}
