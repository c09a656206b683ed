import type { Answer } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import { diskSpace } from '../platform/disk.ts';
import { descriptors, isPressed, watches } from '../platform/resources.ts';
import { statusOf, troubledSources } from './status.ts';

export async function healthOf(services: Services): Promise<Answer<'health report'>> {
  const files = await descriptors();
  const { approver, model, floor, memory, peer_check } = statusOf(services);
  const checks = {
    sources: troubledSources(services) > 0 ? 'unreadable' : 'ok',
    disk: diskSpace(services.paths.home).state,
    clock: services.clockWatch.look() ? 'set_back' : 'ok',
    descriptors: isPressed(files) ? 'near_limit' : 'ok',
    watchers: isPressed(watches()) ? 'near_limit' : 'ok',
  };
  const well = approver !== 'none' && model === 'ready' && Object.values(checks).every((word) => word === 'ok');
  return { health: well ? 'ok' : 'degraded', parts: { approver, model, floor, memory, peer_check, ...checks } };
}
