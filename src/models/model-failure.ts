import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Model } from './catalogue.ts';

const CAUSES = {
  missing: 'is not in the models folder',
  damaged: 'has a file that fails its checksum',
  unloadable: 'cannot be run on this machine',
  stopped: 'was stopped before it answered',
  offline: 'could not be downloaded: the hub cannot be reached',
  refused: 'could not be downloaded: the hub does not serve it',
  stalled: 'could not be downloaded: the hub stopped sending',
  checksum: 'could not be downloaded: what the hub sent fails its checksum',
  unwritable: 'could not be written to the models folder',
  cancelled: 'was not downloaded: the download was cancelled',
} as const;

/** The `details.cause` of MODEL_UNAVAILABLE. */
export type ModelFailure = keyof typeof CAUSES;

export function modelUnavailable(model: Model, cause: ModelFailure): DoryError {
  return new DoryError('MODEL_UNAVAILABLE', `The model ${model.name} ${CAUSES[cause]}.`, {
    details: { model: model.name, cause },
    remediation: cause === 'unloadable' || cause === 'stopped' ? [] : [anyoneRuns('install', 'model', 'fetch')],
  });
}
