import { placeNamed } from '../gazetteer.ts';
import { PERSONAL_JOBS, type ToolJob, toolsIn } from '../tools.ts';
import { phrase } from '../word-list.ts';
import type { Claim } from './claim.ts';
import { type Clause, nameAtStart, termsOf } from './clauses.ts';

const THING = String.raw`(?:(?!{to that who will would should could might can may want plan was were not never}\b)[\w'./-]+ ){1,7}?`;
const WE = '(?:I|we|(?:the|our|my) team)(?: have| am| are)?(?: been| all)? ';
const MOVED = `{moved migrated switched ported rewrote rewritten rebuilt converted changed transitioned upgraded swapped went}`;
const MOVING = `(?:${MOVED}|{finished completed done} {moving migrating porting rewriting switching}|{decided agreed} to {move migrate switch})`;
const ONTO = '(?:over |back )?{to onto in with on using}';

/** Each names the `thing`, what it has `now`, and what it had `before`, as far as it tells them. */
const MOVES = [
  `^(?:${WE})?${MOVING} (?<thing>${THING})??(?:over |away |back )?{from off off_of} (?<before>.+?)(?: ${ONTO} (?<now>.+))?$`,
  `^(?:${WE})?${MOVING} (?<thing>${THING})??(?:over |back )?{to onto} (?<now>.+?)(?: from (?<before>.+))?$`,
  `^(?:${WE})?{rewrote rewritten rebuilt reimplemented} (?<thing>${THING}){in with on using} (?<now>.+)$`,
  `^(?:${WE})?{replaced swapped swapped_out ditched dropped} (?<before>.+?) {with for in_favou?r_of} (?<now>.+)$`,
  `^(?:${WE})?{dropped ditched removed abandoned retired got_rid_of} (?<before>.+)$`,
  `^(?<thing>${THING})(?:{has have is was were} )?(?:been )?${MOVED} (?:over |away )?(?:{from off} (?<before>.+?) )?${ONTO} (?<now>.+)$`,
  `^(?:${WE}{finished completed done_with} )?(?:the |our )?(?<thing>${THING})??{migration move switch port rewrite} (?:from (?<before>.+?) )?to (?<now>.+?)(?: {is was} {done complete completed finished live}\\b.*|(?<=^${WE}{finished completed done_with} .+))$`,
  '^(?<now>[\\w.]+) (?:has )?replaced (?<before>.+)$',
].map((source) => phrase(source));

const USES = [
  `^(?:for (?<thing>${THING}))?(?:${WE}|let's )?(?:{decided agreed} to )?{use using chose picked adopted went_with going_with settled_on decided_on} (?<now>.+)$`,
  `^${WE}{build building built develop developing write writing wrote host hosting run running deploy working_on started} (?<thing>${THING})??{with in on using to that_uses} (?<now>.+)$`,
  `^(?<thing>${THING})(?:{is are} )?(?:{uses use using}|{runs run running built written based hosted deployed powered implemented made developed} {on in with by to using}|{runs running}) (?<now>.+)$`,
  `^${WE}on (?<now>.+)$`,
].map((source) => phrase(source));
/** "The backend is Express" names a tool only if the tool is well known. */
const IS = phrase(`^(?<thing>${THING}){is are} (?:on |in |an? )?(?<now>.+)$`);
const RATHER_THAN = /,? (?:instead of|rather than|not|over) /i;
const PURPOSE =
  / (?:for|as|in|on) (?!now\b)([\w'-]+(?: [\w'-]+){0,3}?)(?=$|,| and | with | last | this | since | instead)/i;
const VERSION = /^ v?(\d+(?:\.\d+)?)\b/;
const STARTS_ITEM = /(?:^|, |\b(?:and|with|on|plus|an?) |[+/] ?)$/i;

/** Words for the whole of what someone works on, or for the job that the tool does. They single nothing out. */
const VAGUE = new Set(
  termsOf(`project app application codebase code repo repository stack tech everything whole entire current main new team system product
    framework database db editor browser shell language package manager bundler runtime daily default primary work`),
);
const SYNONYMS: Record<string, string> = { backend: 'api', server: 'api', ui: 'frontend', websit: 'site' };

function thingTerms(words: string): string[] {
  const terms = termsOf(words.replace(/\b(back|front)[ -]end/gi, '$1end')).filter((term) => !VAGUE.has(term));
  return [...new Set(terms.map((term) => SYNONYMS[term] ?? term))];
}

/** The tools that a list names, by job. One that Dory does not know has none. */
function named(list: string): Map<ToolJob | '', string[]> {
  const byJob = new Map<ToolJob | '', string[]>();
  for (const { name, job, certain, start } of toolsIn(list)) {
    const isListed = STARTS_ITEM.test(list.slice(0, start));
    if (certain ? isListed || start < 30 : isListed && (start === 0 || /\p{Lu}/u.test(list[start] ?? '')))
      byJob.set(job, [...(byJob.get(job) ?? []), name.toLowerCase()]);
  }
  const unknown = byJob.size === 0 ? nameAtStart(list) : undefined;
  if (unknown && !placeNamed(unknown)) byJob.set('', [unknown.toLowerCase()]);
  return byJob;
}

/** What a clause says about which tool a thing is made with. */
export function toolClaims({ text, changes, adds, denies, ends }: Clause): Claim[] {
  const firstOf = (forms: RegExp[]): Record<string, string | undefined> | undefined =>
    forms.find((form) => form.test(text))?.exec(text)?.groups;
  const move = denies ? undefined : firstOf(MOVES);
  const use = move ?? firstOf(USES);
  const parts = use ?? IS.exec(text)?.groups;
  if (!parts) return [];
  const [now = '', before = parts.before ?? ''] = (parts.now ?? '').split(RATHER_THAN);
  const purposes = [now, before].map((list) => PURPOSE.exec(list)?.[1] ?? '');
  const purpose = purposes.find((words) => words !== '' && toolsIn(words).length === 0);
  const thing = thingTerms(parts.thing ?? '');
  const narrows = thing.length === 0 || (!move && now.includes(` for ${purpose}`));
  const about = [...new Set([...thing, ...thingTerms(narrows ? (purpose ?? '') : '')])];
  if (!use && toolsIn(now)[0]?.start !== 0) return [];

  const claims = (list: string, ended: boolean): Claim[] =>
    [...named(list)].map(([job, values]) => {
      const isPersonal = job !== '' && PERSONAL_JOBS.includes(job) && /^(?:I|my)\b/i.test(text);
      // An unknown tool has no job to compete for, unless the words give it one.
      const competes = job !== '' || ended || (about.length > 0 && (!!move || !!purpose));
      const isOneOfSeveral = job === 'language' ? !/\b(?:written|is|are)\b/.test(text) : /^(?:I|use)\b/i.test(text);
      return {
        matter: `tool ${job}`.trim(),
        about,
        values,
        ends: ended,
        changes: competes && (changes || !!move || before !== '') && (!denies || ends),
        adds,
        named: thing.length > 0 && text.startsWith(parts.thing ?? '') && !/^(?:the|our|my|this) /i.test(text),
        loose: job === '' || isOneOfSeveral,
        scope: isPersonal ? 'speaker' : 'project',
      };
    });
  const held = claims(now, denies);
  const versions = toolsIn(now).flatMap(({ name, end }) => {
    const version = VERSION.exec(now.slice(end))?.[1];
    return held[0] && version ? { ...held[0], matter: `tool version ${name}`, values: [version] } : [];
  });
  return [...held, ...versions, ...claims(before, true)];
}
