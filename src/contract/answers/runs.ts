export const RUN_ANSWERS = {};
