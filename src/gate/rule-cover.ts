import { basename } from 'node:path';
import type { RuleRow } from '../contract/answers/gate.ts';
import type { AtomText } from '../memory/atoms.ts';
import { nameMatcher } from '../text/name-matching.ts';
import { marksIn } from '../text/statement.ts';
import { type Alias, aliasMatcher } from './aliases.ts';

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
  covers(atom: AtomText): boolean;
}

export function coverOf({ kind, value }: StoredRule, aliases: readonly Alias[]): Rule['covers'] {
  if (kind === 'domain') return () => false;
  if (kind === 'atom') return ({ text }) => marksOfLast(text).some((mark) => value.includes(mark));
  const matchers = [nameMatcher(value), ...aliases.map(aliasMatcher)];
  const names = (text: string): boolean => matchers.some((matches) => matches(text));
  return ({ text, speaker, title, ref, conversation, project }) =>
    [text, speaker, title, ref, conversation, project && basename(project)].some((each) => each && names(each));
}

// Each atom rule asks about the same new text in turn.
let last = { text: '', marks: marksIn('') };
function marksOfLast(text: string): string[] {
  if (last.text !== text) last = { text, marks: marksIn(text) };
  return last.marks;
}
