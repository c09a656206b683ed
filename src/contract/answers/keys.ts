export const KEY_ANSWERS = {};
