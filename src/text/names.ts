import type { EntityType } from '../contract/labels.ts';
import { isStopword } from './english.ts';
import { placeNamed } from './gazetteer.ts';
import { isGivenName } from './given-names.ts';
import { RELATIVES } from './labels/subject-words.ts';
import { toolsIn } from './tools.ts';
import { fold, phrase } from './word-list.ts';

export interface Named {
  name: string;
  /** Null when the words around it do not say what it is. An `actor` does what people do, and software too. */
  type: EntityType | 'actor' | null;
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

/** A run of capitalised words, as in "New York", "Fly.io" and "iPhone 15". */
const NAME = String.raw`\p{Ll}?\p{Lu}[\p{L}\p{N}&+#-]*(?:\.\p{Ll}+)?(?: (?:de |van |von |of )?(?!I\b)[\p{Lu}\d][\p{L}\p{N}&+#-]*){0,3}`;
const OCCUPATIONS = `engineer developer programmer designer manager analyst scientist researcher architect consultant teacher professor
  lecturer student nurse doctor physician lawyer accountant writer editor journalist director founder ceo cto lead specialist marketer
  recruiter chef artist photographer musician librarian pharmacist therapist electrician freelancer assistant administrator officer`;
/** An acronym, an identifier, a version or a product's name. */
const SOFTWARE_NAME = phrase(
  String.raw`[A-Z]{2}|(?<!\b(?:Ma?c|D[ei]|L[ae]))(?<=[a-z])[A-Z]|[\d&+#.]|\b(?:Code|Copilot|Actions|Studio|Desktop|Bot|Agent|Server|Service|Cloud|Engine|Lint|Linter)$`,
  '',
);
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
/** Software is an editor, an assistant or a manager of something too. */
const HUMAN = `(?!{editor assistant})(?<!{package state version dependency process task window secrets? password config~} )${ROLE}`;
const ROLE_END = String.raw`(?=$|[,.]| {at on for and in of who}\b)`;
const USED = phrase(
  String.raw`\b(?:{use uses using used chose adopted dropped replaced prefer run runs}|{building built written runs running hosted deployed
    migrated switched ported rewrote moved} (?:[\w-]+ ){0,4}{on in with to from}) $`,
);

/** What comes just before and just after a name of each type. The first type that fits is taken. */
const CUES: readonly (readonly [Named['type'], RegExp, RegExp])[] = [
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
    phrase(String.raw`\b(?:{my our his her their} (?:[\w-]+ ){0,2}${HUMAN}(?:,| is| {named called})?|{dr mr mrs ms prof}\.?|my name is
      |{met emailed thanked married}|{meeting lunch dinner} with) $`),
    phrase(
      String.raw`^(?: works_(?:at|as)\b|(?: is|,) {my our a an the} (?:[\w-]+ ){0,2}${HUMAN}${ROLE_END}|'s {birthday wife husband nickname}\b)`,
    ),
  ],
  [
    'actor',
    phrase(String.raw`\b(?:{my our his her their} (?:[\w-]+ ){0,2}${ROLE}(?:,| is| {named called})?
      |told|{talked spoke speak talk} {to with}|{call pairing paired} with) $`),
    phrase(String.raw`^(?: {said says told asked thinks wants prefers owns leads manages maintains reviews reviewed approved joined lives
      works_(?:on|for|with) took_over is_(?:leading|working)}\b|(?: is|,) {my our a an the} (?:[\w-]+ ){0,2}${ROLE}${ROLE_END})`),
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

function typeOf(name: string, before: string, after: string): Named['type'] {
  if (NO_ENTITY.test(name)) return null;
  if (/^Project ./.test(name)) return 'project';
  if (/\b(?:in|to|from|near|at|of|visit\w*) (?:the )?$/.test(before) && placeNamed(name)) return 'place';
  const type = CUES.find(([, first, then]) => first.test(before) || then.test(after))?.[0] ?? null;
  if (type !== 'person' && type !== 'actor') return type;
  const [first = '', last] = name.split(' ');
  if (SOFTWARE_NAME.test(name) || (toolsIn(name)[0]?.start === 0 && type === 'actor' && !isGivenName(first)))
    return 'actor';
  return type === 'person' || isGivenName(first) || last ? 'person' : 'actor';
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
