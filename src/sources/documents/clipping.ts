import { lineKey } from './git-log.ts';
import { type Identity, isPersonsName } from './identity.ts';

const AUTHOR_KEYS = ['author', 'authors', 'byline', 'creator'];
const SOURCE_KEY = /^((source|original|article|page)[ _-]?)?(url|link)$|^(source|doi)$/;
/** Readwise and Omnivore put these in the note's body. */
const LISTED = /^[-*] \**(author|url|full title)\**::?\**(.{0,300})$/gim;
const OMNIVORE = /\[Read (on Omnivore|Original)\]\(http/;
/** What programs and templates put where nobody gave a name. */
const NOBODY =
  /^\W*(anonymous|unknown|un-?named|author|owner|admin(istrator)?|((microsoft )?(office|windows) )?user|python-docx|apache poi|\{\{.*|<%.*)?\W*$/i;
const CALLOUT =
  /^ {0,3}> ?(?:\[!(?!quote|cite)[\w-]{1,40}\][+-]?|\W{0,6}(?:note|tip|warning|important|caution|todo|update)\**:).*(?:\n {0,3}>.*)*/gim;

function texts(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === 'string');
}

/** Whether these authors are all other people. It is undefined where no one is named. */
export function areOthers(authors: string[], identity: () => Identity): boolean | undefined {
  const named = authors.map((author) => author.slice(0, 300)).filter((author) => !NOBODY.test(author));
  if (named.length === 0) return undefined;
  return !named.flatMap((each) => [each, ...each.split(/[,;&]| and /)]).some((name) => isPersonsName(identity(), name));
}

/** Whether a note's properties say that it was taken from elsewhere: another author or, without one, a web address. */
export function isClipping(fields: Map<string, unknown>, body: string, identity: () => Identity): boolean {
  const head = body.slice(0, 2000);
  const listed = new Map([...head.matchAll(LISTED)].map(([, key = '', value]) => [key.toLowerCase(), value]));
  const properties = listed.size >= 2 ? new Map([...listed, ...fields]) : fields;
  const authors = AUTHOR_KEYS.flatMap((key) => texts(properties.get(key)));
  const hasSource = [...properties].some(
    ([key, value]) => SOURCE_KEY.test(key) && texts(value).some((text) => /https?:\/\//.test(text)),
  );
  const isTagged = ['tags', 'categories'].some((key) =>
    texts(fields.get(key)).some((tag) => /\bclippings?\b/i.test(tag)),
  );
  return areOthers(authors, identity) ?? (hasSource || isTagged || OMNIVORE.test(head));
}

/** Returns the way to tell that a block of this note quotes someone. A callout has the same mark, and is no quotation. */
export function quotationsIn(body: string, shown: (markup: string) => string): (block: string) => boolean {
  const callouts = new Set(body.match(CALLOUT)?.flatMap((callout) => shown(callout).split('\n').map(lineKey)));
  callouts.delete('');
  return (block) => /^ {0,3}>/.test(block) && !block.split('\n').some((line) => callouts.has(lineKey(line)));
}
