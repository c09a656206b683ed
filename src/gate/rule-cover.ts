import { basename } from 'node:path';
import type { RuleRow } from '../contract/answers/gate.ts';
import type { AtomText } from '../memory/atoms.ts';
import type { Mentions } from '../memory/mentions.ts';
import { Marks } from '../text/marks.ts';
import { type Form, formsOf } from '../text/name-forms.ts';
import { nameMatcher } from '../text/name-matching.ts';
import { nameKey, shortName } from '../text/names.ts';

/** A further name that a rule has taken in. */
export interface Alias {
  name: string;
  /** 1 for the short form of a longer name, which may also be a plain word or the start of someone else's name. */
  short: number;
}

/** A short name counts with its capital, and not where another name goes on from it: "Ana" but not "Ana Costa". */
function aliasMatcher({ name, short }: Alias): (text: string) => boolean {
  const matches = nameMatcher(name);
  if (!short) return matches;
  return (text) =>
    matches(text) && (text.match(/\p{Lu}[\p{L}\p{M}-]*(?![\p{L}\p{M}-]| \p{Lu}\p{Ll})/gu) ?? []).some(matches);
}

/** Every way of writing the name or one of its aliases. */
export function formsCovered(name: string, aliases: readonly Alias[]): Form[] {
  const ofAlias = (alias: Alias): Form[] =>
    alias.short ? [{ shown: alias.name, isIn: aliasMatcher(alias) }] : formsOf(alias.name, false);
  return [...formsOf(name, true), ...aliases.flatMap(ofAlias)];
}

/** Gives the aliases of a name that are not known yet, and theirs in turn, from every atom that there is now. */
export function aliasFinder(mentions: Mentions): (name: string, known: readonly Alias[]) => Alias[] {
  const pairs = mentions.aliases().flatMap(([main, other]) => [[main, other] as const, [other, main] as const]);
  return (name, known) => {
    const all = [{ name, short: 0 }, ...known].map((alias) => ({ alias, matches: aliasMatcher(alias) }));
    const take = (found: Alias): void => {
      const isCovered = all.some(({ alias, matches }) => (found.short || !alias.short) && matches(found.name));
      const matches = aliasMatcher(found);
      if (!isCovered && matches(found.name)) all.push({ alias: found, matches });
    };
    // The list grows while it is walked.
    for (const { alias, matches } of all) {
      const short = shortName({ name: alias.name, type: mentions.mayBePerson(alias.name) ? 'person' : null });
      if (short && !alias.short) take({ name: short.replace(/^./u, (letter) => letter.toUpperCase()), short: 1 });
      // What Nair is also called is an alias of Priya Nair. What Priya Shah is called is not.
      const words = alias.name.split(' ').slice(1).map(nameKey);
      for (const [one, other] of pairs)
        if (matches(one) || words.includes(nameKey(one))) take({ name: other, short: 0 });
    }
    return all.slice(1 + known.length).map(({ alias }) => alias);
  };
}

export interface StoredRule {
  id: string;
  kind: RuleRow['kind'];
  /** The name, the domain or topic, or the marks of the statement. */
  value: string;
  atomId: string | null;
  /** Null for all assistants. */
  assistant: string | null;
  addedBy: string;
  addedAt: number;
}

export interface Rule extends StoredRule {
  /** The atoms that a name or atom rule covers. */
  readonly atoms: Set<number>;
  /** The other names that a name rule has taken in. */
  aliases: readonly Alias[];
  /** The statements that it covers because it covered their earlier wording. */
  readonly statements: Set<string>;
  covers(atom: AtomText & { id?: string }): boolean;
}

export function coverOf({ kind, value, atomId }: StoredRule, aliases: readonly Alias[]): Rule['covers'] {
  if (kind === 'domain') return () => false;
  if (kind === 'atom') {
    const marks = new Marks(value.split(' '));
    // A bare "No." leaves no mark, and is covered by its id alone.
    return ({ id, text, title }) => id === atomId || marks.isIn(text) || (title !== null && marks.isIn(title));
  }
  const forms = formsCovered(value, aliases);
  const names = (text: string): boolean => forms.some(({ isIn }) => isIn(text));
  return ({ text, speaker, title, ref, conversation, project }) =>
    [text, speaker, title, ref, conversation, project && basename(project)].some((each) => each && names(each));
}
