import { Budget } from '../../lanes/budget.ts';
import { Connections } from '../../lanes/connections.ts';
import { LaneWork } from '../../lanes/lane-work.ts';
import type { Base, Services } from '../services.ts';

export interface LanesPart {
  connections: Connections;
  budget: Budget;
  laneWork: LaneWork;
}

export function openLanes({ store, clock }: Base): LanesPart {
  return { connections: new Connections(store, clock), budget: new Budget(store, clock), laneWork: new LaneWork() };
}

export async function stopLanes({ connections, laneWork }: Services): Promise<void> {
  connections.stop();
  await laneWork.settled();
}
