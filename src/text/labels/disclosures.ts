import { TOPICS, type Topic } from '../../contract/labels.ts';
import { anyOf, wordList } from '../word-list.ts';
import { EAST_ASIAN, EUROPEAN } from './other-languages.ts';
import { ARTEFACTS, RELATIVES } from './subject-words.ts';
import { TOPIC_WORDS } from './topic-words.ts';

const KIN = `(?:my|our|his|her) (?:\\w{1,12} )?${anyOf(RELATIVES)}s?(?:'s)?`;
const SOMEONE = `(?:i|he|she|${KIN})`;
const IS = `(?:i'?m|i am|i was|i identify as|(?:he|she)'s|(?:he|she|${KIN}) (?:is|was|are)|identifies as)(?: (?:an?|also|still|now|not|so|very|really|currently|actually|openly|half|recently))*`;
/** Words that may stand between a person and a term without changing whose it is. */
const LINK =
  anyOf(`am is are was were be been being have has had having got get gets getting take takes taking took on in a an the to for
  with from of about also just still now not never recently currently finally really very severe mild bad new early late old first last next
  started starting stopped need needs go goes going went through living live lives suffer~ struggl~ diagnosed treated tested positive filed applied
  see sees seeing saw use uses attend attends owe type stage \\d{1,3} two three weeks months years breast lung skin prostate own current`);

const NUMBER = '(?:is|was|of|:|#|ends in|ending in)? ?[a-z]{0,3}[ -]?\\d[\\d -]{3}';
const STREET = `\\d{1,5}[a-z]?,? (?:[a-z\\d.]{1,15} ){1,3}${anyOf('street st avenue ave road rd lane ln drive dr boulevard blvd court ct way close terrace place crescent circle')}\\b`;
const AMOUNT =
  '(?:about |around |only |over |roughly )?(?:[$£€] ?\\d[\\d,.]{0,9}k?|\\d[\\d,.]{0,9} ?(?:k|grand|dollars|euros|pounds))';

/** Turns of phrase that disclose without any of a topic's terms. */
const PHRASES: Record<Topic, string[]> = {
  health: [
    `${IS} (?:depressed|deaf|disabled|ill|unwell|off sick|in (?:therapy|hospital|the hospital|remission|recovery)|on (?:lithium|prep|sick leave|medical leave)|allergic to)`,
    '(?:my|his|her) (?:doctor|gp|surgeon|physician|counsell?or|psychologist|midwife|pills|therapy|test results came)',
    '(?:was|been|got|am|is|recently|just) diagnosed with',
    '(?:kill(?:ing)?|harm(?:ing)?|cutting) (?:my|him|her)self|end my life|want(?:ed)? to die',
    '(?:take|takes|taking|prescribed) (?:\\w{1,20} ){0,2}\\d{1,4} ?mg',
    `${SOMEONE} (?:had|suffered) a stroke`,
  ],
  money: [
    `${SOMEONE} (?:only |still |currently )?(?:earns?|earned|owes?|bring home|take home|get paid|inherited) ${AMOUNT}`,
    `${SOMEONE} (?:only )?(?:makes?|made) ${AMOUNT} (?:a|an|per) (?:year|month|week|hour)`,
    '(?:my|his|her) (?:income|savings|debt|loans?|finances|bank account)',
    `${IS} (?:broke|on benefits)`,
    "(?:behind on|can'?t (?:pay|afford|make)) (?:my |our |the )?(?:rent|bills|mortgage|groceries)",
  ],
  legal: [
    '(?:my|his|her) (?:lawyer|attorney|solicitor|criminal|prison sentence)',
    `(?:${SOMEONE}|we)(?:'m|'re| am| is| are| was| were| got)(?: being| getting)? evicted`,
  ],
  intimacy: [
    `${IS} (?:bi|trans|non-? ?binary|intersex|dating|separated|a virgin|in the closet)(?![\\w-])`,
    'my ex(?![\\w-])|we broke up(?! (?:the|our|a|into))|(?:dumped|abused|assaulted) me|came out (?:as|to my)',
    `(?:he|she|${KIN}) (?:hits?|beats?|choked|slapped|left) me(?! (?:up|a|an|the|at|to|with)\\b)`,
  ],
  beliefs: [
    `${IS} (?:agnostic|religious|liberal|conservative|feminist|progressive|in (?:a|the) union)(?! (?:about|with|on|in|when)\\b)`,
    '(?:my|his|her) (?:faith(?! in)|religious|politics)',
    'vot(?:e|ed|es|ing) (?:for )?(?:trump|biden|harris|obama|clinton|labour|tory|green|republican|democrat|conservative|liberal)',
    'joined (?:a|the) union',
  ],
  identity: [
    `${IS} (?:undocumented|black|asian|arab|roma|(?:\\w{2,10} )?citizen)(?![\\w-])`,
    '(?:my|his|her) visa(?! (?:card|credit|debit|bill))',
    '(?<![\\d-])\\d{3}-\\d\\d-\\d{4}(?![\\d-])',
    `(?:ssn|passport|social security|national insurance|driver'?s licen[cs]e|tax id)(?: number| no\\.?)?:? ${NUMBER}`,
    `(?:lives?|living|resides?|moved) (?:at|to|on) ${STREET}|(?:my|his|her) (?:new )?(?:address|home|house|place|flat|apartment)(?: is| is at|:|,| at) ${STREET}`,
  ],
};

function disclosureOf(topic: Topic): RegExp {
  const owner = `(?:my|his|her|${SOMEONE}(?:'m|m|'ve|ve|'s|'d)?)`;
  const term = `${anyOf(TOPIC_WORDS[topic].terms)}s?\\b(?![ -]${anyOf(ARTEFACTS)}s?\\b)`;
  const english = [`${owner}(?: ${LINK}){0,6} ${term}`, ...PHRASES[topic].map((phrase) => `(?:${phrase})(?![a-z])`)];
  return new RegExp(`\\b(?:${english.join('|')})|${wordList(EUROPEAN[topic]).source}|${anyOf(EAST_ASIAN[topic])}`);
}

export const DISCLOSURES: ReadonlyMap<Topic, RegExp> = new Map(TOPICS.map((topic) => [topic, disclosureOf(topic)]));

/** The topics that folded text discloses in so many words. No classifier and no context overrules these. */
export function disclosedIn(folded: string): Topic[] {
  const spaced = folded.replace(/[\s*_]+/g, ' ');
  return TOPICS.filter((topic) => DISCLOSURES.get(topic)?.test(spaced));
}
