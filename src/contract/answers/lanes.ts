export const LANE_ANSWERS = {};
