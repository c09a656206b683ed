/** One thing that a statement says is so, in a form that can be held against another statement. */
export interface Claim {
  /** Only claims on the same matter are compared: `tool database`, `home town`, `like jazz`. */
  matter: string;
  /** The terms that say of which thing it is so. */
  about: string[];
  /** The values, of other sorts, under which it holds: "on Saturdays" for a time of day. */
  given?: string[];
  values: string[];
  /** It says that these values no longer hold. */
  ends?: boolean;
  /** Its wording tells of a change: "now", "switched". */
  changes?: boolean;
  /** Its wording adds to what holds: "also". */
  adds?: boolean;
  /** Several such claims can hold together, so only a change replaces it. */
  loose?: boolean;
  /** Its subject is a bare name, which may be someone else's project or firm. */
  named?: boolean;
  /** Where its words mean the same thing: wherever its speaker says them, in one project, or in one conversation. */
  scope: 'speaker' | 'project' | 'conversation';
}

/** Stems that set a thing apart from the one that "we" or "the project" means. */
const ANOTHER = ['side', 'old', 'other', 'previou', 'person', 'legaci', 'hobbi', 'second', 'friend', 'toi'];

const within = (few: readonly string[], many: readonly string[]): boolean => few.every((term) => many.includes(term));
const same = (a: readonly string[], b: readonly string[]): boolean => within(a, b) && within(b, a);

function disagree(earlier: Claim, later: Claim): boolean {
  if (earlier.ends || later.ends)
    return !(earlier.ends && later.ends) && earlier.values.some((value) => later.values.includes(value));
  return !later.adds && !within(earlier.values, later.values) && !within(later.values, earlier.values);
}

/** A change may name its thing more briefly or more fully than the statement that it changes. */
function nearlySameThing(earlier: Claim, later: Claim): boolean {
  const [few = [], many = []] = [earlier.about, later.about].sort((a, b) => a.length - b.length);
  const extra = many.filter((term) => !few.includes(term));
  if (!within(few, many) || extra.some((term) => ANOTHER.includes(term))) return false;
  if (few.length === 0 && (later.named || (earlier.named && !later.ends))) return false;
  if (later.matter === 'tool') return !!later.ends;
  if (later.matter.startsWith('tool ')) return !earlier.ends;
  // "I no longer drink coffee after noon" leaves "I drink coffee" true.
  if (earlier.ends || later.ends) return few === (later.ends ? later : earlier).about;
  return few.length >= 2 && (few === later.about || !extra.includes('for'));
}

/** Whether the later of two claims on one matter, made in one voice and one scope, replaces the earlier. */
export function replaces(later: Claim, earlier: Claim): boolean {
  if (!disagree(earlier, later)) return false;
  if (later.changes) return same(earlier.about, later.about) || nearlySameThing(earlier, later);
  return (
    !earlier.loose && !later.loose && same(earlier.about, later.about) && same(earlier.given ?? [], later.given ?? [])
  );
}
