export const ENTITY_ANSWERS = {};
