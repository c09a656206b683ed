export const CONTINUITY_ANSWERS = {};
