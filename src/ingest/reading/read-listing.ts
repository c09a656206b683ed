import { setImmediate } from 'node:timers/promises';
import type { Core } from '../../daemon/services.ts';
import type { Place } from '../../memory/places.ts';
import { containRepliesAfter } from '../../memory/shown.ts';
import type { Source } from '../../memory/sources.ts';
import { isWithin } from '../../platform/paths.ts';
import type { ListedFile, Listing } from '../../sources/listing.ts';
import type { Intake } from '../intake.ts';

const SLICE = 50;

/** Contains what has become a vault and takes out what was deleted. Returns the files to read, the newest first. */
export async function compareListing(
  { memory, store }: Core,
  intake: Intake,
  source: Source,
  { files, closed, vaults = [] }: Listing,
): Promise<ListedFile[]> {
  const exposed = ({ path, contained }: Place): boolean => !contained && vaults.some((vault) => isWithin(path, vault));
  if (vaults.length > 0 && [...memory.places.all()].some(exposed)) {
    store.write(() => {
      memory.places.review(source, false);
      containRepliesAfter(store, memory, source.path);
    });
  }
  const known = memory.files.stamps(source.id);
  const changed = files.filter(({ path, stamp }) => known.get(path) !== stamp);
  for (const { path } of files) known.delete(path);
  // Assistants clean up old transcripts, which is no request to forget. Deleting a document or a page is.
  for (const path of source.kind === 'folder' || source.kind === 'notion' ? known.keys() : []) {
    const file = memory.files.find(source.id, path);
    if (!file || closed.some((folder) => isWithin(path, folder))) continue;
    store.write(() => {
      intake.release(source, memory.files.atoms(file.n));
      memory.files.remove(file.n);
    });
    await setImmediate();
  }
  return changed.sort((first, second) => second.modified - first.modified);
}

/** Erases what left a folder's documents and has turned up in no other. Call once all of them are read. */
export async function eraseDeparted({ store }: Core, intake: Intake, source: string): Promise<void> {
  const next = (): number[] => intake.departures.next(source, SLICE);
  for (let atoms = next(); atoms.length > 0; atoms = next()) {
    store.writeUnsynced(() => intake.erase(atoms));
    await setImmediate();
  }
}
