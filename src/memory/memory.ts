import { EMBEDDING_MODEL } from '../models/catalogue.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import { Atoms } from './atoms.ts';
import { Boundaries } from './boundaries.ts';
import { Corrections } from './corrections.ts';
import { Departures } from './departures.ts';
import { Derivations } from './derivations.ts';
import { Files } from './files.ts';
import { Folders, isSameRepository } from './folders.ts';
import { Forgotten } from './forgotten.ts';
import { Imports } from './imports.ts';
import { LabelQueue } from './label-queue.ts';
import { Mends } from './mends.ts';
import { Mentions } from './mentions.ts';
import { Places } from './places.ts';
import { Reverts } from './reverts.ts';
import { Runs } from './runs.ts';
import { Sightings } from './sightings.ts';
import { Sources } from './sources.ts';
import { Supersession } from './supersession.ts';
import { Transitions } from './transitions.ts';
import { VectorIndex } from './vector-index.ts';

/** All that Dory knows, before any gate. */
export interface Memory {
  sources: Sources;
  files: Files;
  imports: Imports;
  folders: Folders;
  boundaries: Boundaries;
  places: Places;
  atoms: Atoms;
  transitions: Transitions;
  labelQueue: LabelQueue;
  runs: Runs;
  reverts: Reverts;
  departures: Departures;
  sightings: Sightings;
  corrections: Corrections;
  derivations: Derivations;
  forgotten: Forgotten;
  mends: Mends;
  supersession: Supersession;
  mentions: Mentions;
  vectors: VectorIndex;
}

export function openMemory(store: Store, clock: Clock): Memory {
  const sources = new Sources(store);
  const folders = new Folders(store);
  const boundaries = new Boundaries(sources, folders);
  const places = new Places(store, sources, folders, boundaries);
  places.open();
  const atoms = new Atoms(store, clock);
  const mentions = new Mentions(store);
  const derivations = new Derivations(store);
  const vectors = new VectorIndex(store, EMBEDDING_MODEL.version, EMBEDDING_MODEL.dimensions);
  const supersession = new Supersession({
    columns: atoms.columns,
    vectors,
    read: (n) => atoms.read(n),
    evidenceOf: (n) => derivations.distilledFrom(n)?.n,
    areApart(place, other) {
      const [first, second] = [places.get(place), places.get(other)];
      return Boolean(
        first?.project && second?.project && first.project !== second.project && !isSameRepository(first, second),
      );
    },
  });
  const runs = new Runs(store, clock);
  const transitions = new Transitions({ atoms, mentions, places, derivations, runs });
  const sightings = new Sightings(store, { boundaries, folders, places, transitions });
  return {
    ...{ sources, folders, places, atoms, transitions, derivations, runs, sightings, mentions, vectors, supersession },
    boundaries,
    files: new Files(store),
    imports: new Imports(store, sources, places, transitions),
    labelQueue: new LabelQueue(store),
    reverts: new Reverts(store, transitions, runs),
    departures: new Departures(store, transitions),
    corrections: new Corrections(store),
    mends: new Mends(store),
    forgotten: new Forgotten(store),
  };
}
