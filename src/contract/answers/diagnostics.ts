export const DIAGNOSTIC_ANSWERS = {};
