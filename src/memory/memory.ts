import type { Clock } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import { Atoms } from './atoms.ts';
import { Corrections } from './corrections.ts';
import { Departures } from './departures.ts';
import { Derivations } from './derivations.ts';
import { Files } from './files.ts';
import { Folders, isSameRepository } from './folders.ts';
import { Forgotten } from './forgotten.ts';
import { Imports } from './imports.ts';
import { LabelQueue } from './label-queue.ts';
import { Meaning } from './meaning.ts';
import { Mends } from './mends.ts';
import type { Mentions } from './mentions.ts';
import { Places } from './places.ts';
import { Reverts } from './reverts.ts';
import { Runs } from './runs.ts';
import { Sightings } from './sightings.ts';
import { Sources } from './sources.ts';
import type { Supersession } from './supersession.ts';
import { Transitions } from './transitions.ts';

/** All that Dory knows, before any gate. */
export interface Memory {
  sources: Sources;
  files: Files;
  imports: Imports;
  folders: Folders;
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
}

export function openMemory(store: Store, clock: Clock): Memory {
  const sources = new Sources(store);
  const folders = new Folders(store);
  const places = new Places(store, sources, folders);
  places.open();
  const atoms = new Atoms(store, clock);
  const meaning = new Meaning(store, atoms.columns, (earlier, later) => {
    const [known, seen] = [places.get(earlier), places.get(later)];
    return Boolean(known && seen && isSameRepository(known, seen));
  });
  const derivations = new Derivations(store);
  const runs = new Runs(store, clock);
  const transitions = new Transitions({ atoms, meaning, places, derivations, runs });
  const sightings = new Sightings(store, { folders, places, transitions });
  sightings.quotations.catchUp();
  return {
    ...{ sources, folders, places, atoms, transitions, derivations, runs, sightings },
    files: new Files(store),
    imports: new Imports(store, sources, places, transitions),
    labelQueue: new LabelQueue(store),
    reverts: new Reverts(store, transitions, runs),
    departures: new Departures(store, transitions),
    corrections: new Corrections(store),
    mends: new Mends(store),
    forgotten: new Forgotten(store),
    supersession: meaning.supersession,
    mentions: meaning.mentions,
  };
}
