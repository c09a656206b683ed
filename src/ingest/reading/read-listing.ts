import { mirrorsDeletions } from '../../contract/source-kinds.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Place } from '../../memory/places.ts';
import type { Source } from '../../memory/sources.ts';
import type { Clock } from '../../platform/clock.ts';
import { giveWay, Pace } from '../../platform/pace.ts';
import { isWithin } from '../../platform/paths.ts';
import type { Scope } from '../../platform/scope.ts';
import type { ListedFile, Listing } from '../../sources/listing.ts';
import type { Store } from '../../store/store.ts';
import type { Intake } from '../intake.ts';

interface ListingParts {
  store: Store;
  memory: Memory;
  intake: Intake;
  clock: Clock;
}

/** Contains what has become a vault and takes out what was deleted. Returns the files to read, as a rule the newest first. */
export async function compareListing(
  { memory, store, intake }: ListingParts,
  source: Source,
  { files, closed, vaults = [] }: Listing,
  scope: Scope | undefined,
): Promise<ListedFile[]> {
  const exposed = ({ path, contained }: Place): boolean => !contained && vaults.some((vault) => isWithin(path, vault));
  if (vaults.length > 0 && [...memory.places.all()].some(exposed)) {
    store.write((tx) => {
      memory.places.review(tx, source, false);
      memory.sightings.containRepliesAfter(tx, source.path);
    });
  }
  const within = scope && [...scope.tops, ...files.map(({ path }) => path).filter((path) => !scope.holds(path))];
  const known = memory.files.stamps(source.id, within);
  const changed = files.filter(({ path, stamp }) => known.get(path) !== stamp);
  for (const { path } of files) known.delete(path);
  for (const path of mirrorsDeletions(source.kind) ? known.keys() : []) {
    const file = memory.files.find(source.id, path);
    if (!file || closed.some((folder) => isWithin(path, folder))) continue;
    if (file.stamp) intake.succession.noteGone({ source: source.id, path }, file.stamp);
    store.write((tx) => {
      intake.release(tx, source, memory.atoms.inFile(file.n));
      memory.files.remove(file.n);
    });
    await giveWay();
  }
  changed.sort((first, second) => second.modified - first.modified);
  return source.kind === 'folder' ? intake.succession.copies.firstToRead(changed) : changed;
}

/** Empties what left a folder's documents and has turned up in no other. Call once all of them are read. */
export async function eraseDeparted({ store, memory, clock }: ListingParts, source: string): Promise<void> {
  const { departures, transitions } = memory;
  const pace = new Pace(4, 200);
  for (;;) {
    const [waiting, expired] = [departures.waiting(source, pace.size), departures.expired(clock(), pace.size)];
    if (waiting.length + expired.length === 0) return;
    await pace.run(waiting.length + expired.length, () =>
      store.writeUnsynced((tx) => {
        for (const n of waiting) transitions.empty(tx, n, clock());
        transitions.erase(tx, expired);
      }),
    );
  }
}
