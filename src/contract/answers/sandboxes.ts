export const SANDBOX_ANSWERS = {};
