// From whom atoms are kept, and why. Only the person is told.
import type { Reason, Withholding } from '../contract/answers/fields.ts';
import { type Audience, inPlaceOf } from './audience.ts';
import type { Gate } from './gate.ts';

export function inNoProject(audience: Audience): Audience {
  return { ...audience, path: '', project: null, folders: [] };
}

/** Makes the function that tells it for one atom, as things stand now. An assistant that hears nothing at all is left out, unless all do. */
export function withholdingsFor(gate: Gate, person: Audience): (n: number) => Withholding[] {
  const all = gate.permissions.all();
  const hearing = all.filter(({ sharing }) => sharing.length > 0);
  const reaches = (hearing.length > 0 ? hearing : all).map(
    ({ assistant }) => [assistant, gate.reach(inPlaceOf(inNoProject(person), assistant))] as const,
  );
  return (n) => {
    const kept = new Map<Reason, string[]>();
    for (const [assistant, reach] of reaches) {
      const reason = reach.reason(n);
      if (reason) kept.set(reason, [...(kept.get(reason) ?? []), assistant]);
    }
    return [...kept].map(([reason, from]) => ({ reason, from: from.length === reaches.length ? null : from }));
  };
}

/** Each distinct withholding, with the number of times that it occurs. */
export function counts(withholdings: readonly Withholding[]): (Withholding & { atoms: number })[] {
  const found = new Map<string, Withholding & { atoms: number }>();
  for (const each of withholdings) {
    const key = `${each.reason} ${each.from}`;
    found.set(key, { ...each, atoms: 1 + (found.get(key)?.atoms ?? 0) });
  }
  return [...found.values()];
}
