export const INSTALLATION_ANSWERS = {};
